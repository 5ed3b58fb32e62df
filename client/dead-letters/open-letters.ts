import { createHash, randomUUID } from 'node:crypto';
import { checkFormat } from '../../runtime/codec/pack';
import type { LogAccess } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import { type LogRecord, Records } from '../../runtime/log/record-batch';
import { closedLettersTopic, deadLettersTopic } from '../../runtime/topic';
import { MINUTE_MS } from '../../schemas/values';
import { deadLetterValue } from '../topics/topic-entries';
import { topicFold } from '../topics/topic-fold';
import { type Cause, causeOf } from './causes';
import { canResend } from './resend';

/** A letter that has been neither retried nor discarded. `id` is its offset. */
export type OpenLetter = Readonly<{ id: number; cause: Cause; retryable: boolean; fingerprint: string }>;

/** A process's notice that it is about to retry or discard some letters. The first in the log gets each of them. */
type Claim = Readonly<{ claim: string; at: number; until: number; fingerprints: readonly string[] }>;

const FORMAT = 1;
const CLOSED = { topic: closedLettersTopic.name, partition: 0 };
const LETTERS = { topic: deadLettersTopic.name, partition: 0 };
/** For this long, nobody else can have the letters of a process that died with its claim. */
export const CLAIM_MS = 2 * MINUTE_MS;

/** It keeps none of the letters' bytes. All but `causes` go by fingerprint. */
type Index = Readonly<{
  open: Map<string, OpenLetter>;
  closed: Set<string>;
  claims: Map<string, Omit<Claim, 'at' | 'fingerprints'>>;
  causes: Map<string, Cause>;
}>;

const readIndex = topicFold<LogAccess, Index>({
  topics: [CLOSED.topic, LETTERS.topic],
  empty: () => ({ open: new Map(), closed: new Set(), claims: new Map(), causes: new Map() }),
  add(index, records, topic): void {
    for (const record of records) (topic === CLOSED.topic ? addClosing : addLetter)(index, record);
  },
});

function addLetter({ open, closed, causes }: Index, record: LogRecord): void {
  const { topic, partition, offset, cause } = deadLetterValue({ headers: record.headers, value: null });
  // A crash may write one letter twice, and a topic that was recreated uses its offsets again for other bytes.
  const fingerprint = createHash('sha256')
    .update(`${topic}/${partition}/${offset}/`)
    .update(record.value ?? '')
    .digest()
    .toString('base64', 0, 15);
  if (open.has(fingerprint) || closed.has(fingerprint)) return;
  open.set(fingerprint, {
    id: record.offset,
    cause: causeOf(causes, topic, cause, record.key?.toString() ?? ''),
    retryable: canResend(topic, record),
    fingerprint,
  });
}

function addClosing({ open, closed, claims }: Index, record: LogRecord): void {
  const { format, fingerprint, claim, at, until, fingerprints = [] } = JSON.parse(String(record.value));
  checkFormat(record, format, FORMAT);
  if (fingerprint !== undefined) {
    closed.add(fingerprint);
    open.delete(fingerprint);
    claims.delete(fingerprint);
  }
  for (const wanted of fingerprints) {
    const held = claims.get(wanted);
    const isFree = !held || held.claim === claim || held.until <= at;
    if (isFree && !closed.has(wanted)) claims.set(wanted, { claim, until });
  }
}

/** Oldest first. */
export async function openLetters(source: LogAccess): Promise<readonly OpenLetter[]> {
  return [...(await readIndex(source)).open.values()];
}

/** Reads the letters' records, and skips the stretches of the topic that lie between them. */
export async function* readLetters(
  source: LogAccess,
  letters: readonly OpenLetter[],
): AsyncGenerator<(OpenLetter & Readonly<{ record: LogRecord }>)[]> {
  const end = (letters.at(-1)?.id ?? 0) + 1;
  let done = 0;
  for (let first = letters[0]; first; first = letters[done]) {
    for await (const { records, next } of readRange(source, { ...LETTERS, offset: first.id }, end)) {
      const byId = new Map(records.map((record) => [record.offset, record]));
      const from = done;
      while ((letters[done]?.id ?? end) < next) done++;
      yield letters.slice(from, done).flatMap((letter) => {
        const record = byId.get(letter.id);
        return record ? [{ ...letter, record }] : [];
      });
      if ((letters[done]?.id ?? end) > next + records.length) break;
    }
  }
}

/**
 * Gives `work` those of the letters that no other process has got to first, and returns how many that was. The log
 * puts the claims in one order, which every process reads alike, so two requests never get the same letter.
 */
export async function withClaim(
  source: LogAccess,
  letters: readonly OpenLetter[],
  work: (won: readonly OpenLetter[]) => Promise<void>,
): Promise<number> {
  const [claim, at] = [randomUUID(), source.clock.now()];
  const fingerprints = letters.map(({ fingerprint }) => fingerprint);
  await append(source, [{ claim, at, until: at + CLAIM_MS, fingerprints }]);
  try {
    const { claims } = await readIndex(source);
    const won = letters.filter(({ fingerprint }) => claims.get(fingerprint)?.claim === claim);
    if (won.length > 0) await work(won);
    return won.length;
  } catch (error) {
    // If the claim cannot be given up either, it lapses. The first failure is the one to report.
    await append(source, [{ claim, at, until: 0, fingerprints }]).catch(() => {});
    throw error;
  }
}

export function closeLetters(source: LogAccess, letters: readonly OpenLetter[]): Promise<void> {
  return append(
    source,
    letters.map(({ id, fingerprint }) => ({ id, fingerprint })),
  );
}

async function append(
  { log }: LogAccess,
  values: readonly (Claim | Pick<OpenLetter, 'id' | 'fingerprint'>)[],
): Promise<void> {
  const records = new Records();
  for (const value of values) records.add(null, Buffer.from(JSON.stringify({ format: FORMAT, ...value })));
  if (records.count > 0) await log.append([{ ...CLOSED, records }]);
}
