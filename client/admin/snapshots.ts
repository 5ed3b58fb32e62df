import { randomUUID } from 'node:crypto';
import { type Place, placeName } from '../../domain/levels';
import { resolveChannel, resolveWarehouse } from '../../domain/settings/names';
import { flag, identifier, optional } from '../../runtime/codec/shape';
import { notFound, unavailable, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { requireFormatLevel } from '../../runtime/settings/published-settings';
import { catchUpInOrder } from '../../runtime/stages/catch-up';
import { post } from '../../runtime/stages/post';
import { ledgerBulk } from '../../schemas/messages/ledger';
import { type SnapshotsMessage, snapshotsInbox } from '../../schemas/messages/snapshots';
import type { PlaceStock } from '../../schemas/queries/previews';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { snapshotEnds, stockSnapshots } from '../../schemas/topics/inbound';
import { recordAction } from '../actions/actions';
import { placesInBook } from '../queries/places';
import { type SnapshotView, snapshotsNamed, unknownSnapshot, viewOf } from '../queries/snapshots';
import { checkRequest, postAndWait, type Signature } from './operator';
import { publishedSettings } from './settings';

type Where = Readonly<{ warehouse?: string; channel?: string }>;
type Named = Readonly<{ warehouse: string | null; channel: string | null }>;

/** The warehouse and channel are needed only if the id has several that wait. The channel `*` is the shared stock. */
export type Decision = Signature & Where & Readonly<{ snapshotId: string }>;
export type ClearRequest = Signature & Where & Readonly<{ dryRun?: boolean }>;
export type Cleared = Omit<PlaceStock, 'atRisk'> & Readonly<{ snapshotId: string | null }>;

const BOOKING_WAIT_MS = 60_000;
const WHERE = { warehouse: optional(identifier), channel: optional(identifier) };

const DECISIONS = {
  approve: { from: ['held'], done: ['applying', 'applied'] },
  discard: { from: ['held', 'incomplete', 'receiving', 'surveying'], done: ['discarded'] },
} satisfies Record<string, Record<string, Snapshot['state'][]>>;

/** Lets a held snapshot zero what it left out. */
export function approveSnapshot(connection: Connection, decision: Decision): Promise<SnapshotView> {
  return decide(connection, 'approve', decision);
}

/** Makes sure that a snapshot zeroes nothing. The rows that it named stay booked. */
export function discardSnapshot(connection: Connection, decision: Decision): Promise<SnapshotView> {
  return decide(connection, 'discard', decision);
}

async function decide(connection: Connection, type: keyof typeof DECISIONS, decision: Decision): Promise<SnapshotView> {
  const { snapshotId: id, by, reason, ...named } = checkRequest({ snapshotId: identifier, ...WHERE }, decision);
  const name = `the snapshot ${JSON.stringify(id)}`;
  const find = async (where: Named): Promise<SnapshotView[]> =>
    (await within(connection, await snapshotsNamed(connection, id), where)).map((snapshot) => viewOf(snapshot));
  const among = (all: readonly SnapshotView[], step: 'from' | 'done'): SnapshotView[] =>
    all.filter(({ state }) => DECISIONS[type][step].some((wanted) => wanted === state));

  let matches = await find(named);
  const [waiting, ...others] = among(matches, 'from');
  if (others.length > 0) throw wrongUsage(`${name} waits in several places; name the warehouse and channel`);
  if (waiting) {
    const { snapshotId, warehouse, channel } = waiting;
    const detail = `in ${placeName(waiting)}`;
    await recordAction(connection, { action: `${type}_snapshot`, subject: snapshotId, detail, by, reason });
    await postAndWait(connection, snapshotsInbox, snapshotId, { type, snapshotId, warehouse, channel, by, reason });
    matches = await find({ warehouse, channel: channel ?? '*' });
  }
  const [decided] = among(matches, 'done');
  if (decided) return decided;
  const state = matches[0]?.state;
  if (!state) throw unknownSnapshot(id);
  const advice = state === 'incomplete' || state === 'receiving' ? '; send its missing rows, or discard it' : '';
  throw wrongUsage(`cannot ${type} ${name}, which is ${state}${advice}`);
}

/** Takes back the counts of a snapshot or an import, in every place. It returns once that has begun. */
export async function undoSnapshot(
  connection: Connection,
  request: Omit<Decision, keyof Where>,
): Promise<SnapshotView[]> {
  const { snapshotId: id, by, reason } = checkRequest({ snapshotId: identifier }, request);
  await requireFormatLevel(connection, 2);
  // Rows that were still on their way would each be dead-lettered.
  await snapshotsBooked(connection);
  const snapshots = await snapshotsNamed(connection, id);
  if (snapshots.length === 0) throw unknownSnapshot(id);
  if (snapshots.some(({ undoable }) => !undoable)) {
    const why = 'it began before the upgrade to format level 2; send a new count instead';
    throw wrongUsage(`cannot undo the snapshot ${JSON.stringify(id)}: ${why}`);
  }
  await recordAction(connection, { action: 'undo_snapshot', subject: id, by, reason });
  await postAll(
    connection,
    snapshots.map(({ snapshotId, warehouse, channel }) => ({
      type: 'undo',
      snapshotId,
      warehouse,
      channel,
      by,
      reason,
    })),
  );
  return (await snapshotsNamed(connection, id)).map((snapshot) => viewOf(snapshot));
}

/** Counts as zero all that a warehouse holds, or that is set aside for a channel, by a snapshot that can be undone. */
export async function clearStock(connection: Connection, request: ClearRequest): Promise<Cleared[]> {
  const { by, reason, dryRun, ...named } = checkRequest({ ...WHERE, dryRun: optional(flag) }, request);
  if (named.warehouse === null && named.channel === null)
    throw wrongUsage('name the warehouse or the channel whose stock is to be cleared');
  await requireFormatLevel(connection, 2);
  await snapshotsBooked(connection);
  const countedAt = connection.clock.now();
  const inBook = await placesInBook(connection.queries, countedAt);
  const places = await within(connection, inBook, named);
  if (places.length === 0) {
    const warehouses = [...new Set(inBook.map(({ warehouse }) => JSON.stringify(warehouse)))].join(', ') || 'none';
    throw notFound(`the book has no such stock; its warehouses are ${warehouses}`);
  }
  const snapshotId = `clear-${randomUUID().slice(0, 8)}`;
  const clear = { type: 'clear', snapshotId, countedAt, by, reason } as const;
  if (!dryRun) {
    const subject = places.map(placeName).join('; ');
    await recordAction(connection, { action: 'clear', subject, detail: `as the snapshot ${snapshotId}`, by, reason });
    await postAll(
      connection,
      places.map(({ warehouse, channel }) => ({ ...clear, warehouse, channel })),
    );
  }
  return places.map(({ atRisk, ...place }) => ({ ...place, snapshotId: dryRun ? null : snapshotId }));
}

/** Waits until the counts and ends that are in the log have been booked, and their snapshots know it. */
export async function snapshotsBooked(connection: Connection): Promise<void> {
  // A name's rows pass through the ledger twice.
  const stages = [[stockSnapshots, snapshotEnds], [ledgerBulk], [ledgerBulk], [snapshotsInbox]];
  await catchUpInOrder(connection, stages, AbortSignal.timeout(BOOKING_WAIT_MS)).catch((cause: unknown) => {
    const advice = 'try again when "stockline status --wait" returns';
    throw unavailable(`earlier counts are still being booked; ${advice}`, { cause });
  });
}

async function postAll(connection: Connection, messages: readonly SnapshotsMessage[]): Promise<void> {
  for (const [index, message] of messages.entries()) {
    if (index === messages.length - 1) await postAndWait(connection, snapshotsInbox, message.snapshotId, message);
    else await post(connection, snapshotsInbox, message.snapshotId, message);
  }
}

/** A name is first taken as it is written, since stock may be left under one that has since become an alias. */
async function within<P extends Place>(connection: Connection, places: readonly P[], named: Named): Promise<P[]> {
  const matching = ({ warehouse, channel }: Named): P[] =>
    places.filter((it) => (warehouse ?? it.warehouse) === it.warehouse && [null, it.channel ?? '*'].includes(channel));
  const exact = matching(named);
  if (exact.length > 0) return exact;
  const settings = await publishedSettings(connection);
  return matching({
    warehouse: named.warehouse && resolveWarehouse(settings, named.warehouse).name,
    channel: named.channel && (resolveChannel(settings, named.channel)?.name ?? named.channel),
  });
}
