import { crc32c } from '@node-rs/crc32';
import { PackReader } from '../codec/pack';
import type { Bounds, LogAccess, LogPosition } from '../log/log';
import { requireTopic } from '../log/partitions';
import { readRange } from '../log/read';
import type { LogRecord } from '../log/record-batch';
import { LOSS_CAUSES } from '../stages/halt';
import type { Refusal } from '../stages/originals';
import type { StageEnvironment } from '../stages/stage';
import type { Store } from '../store/store';
import type { PackedTopic } from '../topic';
import { lastSequenceTable, type Progress } from './bookkeeping';
import { inboxLoss } from './faults';
import { hashRecord, type InboxPosition } from './inbox';
import { lastSequenceKey } from './pack-handler';

/** Where to go on in an inbox. `loss` is the dead letter that records a loss which the operator has accepted. */
export type Resumption = Readonly<{ position: InboxPosition; loss: Refusal | null }>;

/** Halts unless the inbox is the one that the journal has read, and still has everything that comes next. */
export async function checkInbox<S>(
  env: StageEnvironment<S>,
  { inbox, priority, partition }: Readonly<{ inbox: PackedTopic<unknown>; priority: number; partition: number }>,
  progress: Progress,
  store: Store,
): Promise<Resumption> {
  const next = { topic: inbox.name, partition, offset: progress.offsets[priority] ?? 0 };
  const topicIdHash = crc32c((await requireTopic(env.log, inbox.name)).id);
  const [bounds = { start: 0, end: 0 }] = await env.log.bounds([next]);
  const known = progress.fingerprints[priority] ?? { topicIdHash, lastRecordHash: null };
  const last = await recordBefore(env, next, bounds);
  const lastRecordHash = last ? hashRecord(last) : known.lastRecordHash;

  function findLoss(): string | null {
    if (known.topicIdHash !== topicIdHash) return 'was deleted and created again';
    if (next.offset < bounds.start) return `has lost its unread offsets ${next.offset} to ${bounds.start - 1}`;
    if (next.offset > bounds.end) return `was read up to offset ${next.offset}, but ends at ${bounds.end}`;
    if (!last) return null;
    const same =
      known.lastRecordHash === null ? !isUnhandled(inbox, last, store) : known.lastRecordHash === lastRecordHash;
    return same ? null : `has another record at offset ${last.offset} than the one that was handled`;
  }

  const problem = findLoss();
  if (problem === null)
    return { position: { offset: next.offset, fingerprint: { topicIdHash, lastRecordHash } }, loss: null };
  const cause = `${inbox.name}/${partition} ${problem}, so messages may be lost`;
  if (!env.acceptLostInput) throw inboxLoss(next, cause);
  env.logger.warn({ partition, reason: cause }, 'reading on from the oldest message that is left');
  const message = { acceptedAt: env.clock.now() };
  return {
    position: { offset: bounds.start, fingerprint: { topicIdHash, lastRecordHash: null } },
    loss: { source: next, relayed: null, message, cause: `${LOSS_CAUSES.lostInput}: ${cause}` },
  };
}

/** Undefined if the inbox does not have it. */
export async function recordBefore(
  source: LogAccess,
  next: LogPosition,
  { start, end }: Bounds,
): Promise<LogRecord | undefined> {
  if (next.offset <= start || next.offset > end) return undefined;
  for await (const { records } of readRange(source, { ...next, offset: next.offset - 1 }, next.offset)) {
    if (records[0]) return records[0];
  }
  return undefined;
}

/** A journal of format level 1 has no fingerprints, but a pack that goes past its sender's last sequence is new. */
function isUnhandled(inbox: PackedTopic<unknown>, record: LogRecord, store: Store): boolean {
  let pack: PackReader<unknown>;
  try {
    pack = new PackReader(inbox.codec, record);
    while (!pack.done) pack.next();
  } catch {
    // It may have been set aside.
    return false;
  }
  // A restore from a backup passes over what an inbox holds, and keeps no sequences.
  const last = store.table(lastSequenceTable).get(lastSequenceKey(inbox.name, pack.source), 0) ?? Infinity;
  return pack.sequence > last;
}
