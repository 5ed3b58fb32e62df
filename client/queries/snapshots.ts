import { identifier, optional } from '../../runtime/codec/shape';
import { StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import { snapshotsInbox } from '../../schemas/messages/snapshots';
import { type Snapshot, snapshotsQuery } from '../../schemas/queries/snapshots';
import { checkRequest, postAndWait, type Signature } from '../admin/operator';
import { linkedPages } from './pages';

export type SnapshotView = Readonly<
  Omit<Snapshot, 'declared' | 'startedAt' | 'finishedAt' | 'awaited' | 'checkAt'> & {
    declaredRows: number | null;
    countedAt: string | null;
    startedAt: string;
    finishedAt: string | null;
  }
>;

/** The warehouse and channel are needed only if the id has several that wait. The channel `*` is the shared stock. */
export type Decision = Signature & Readonly<{ snapshotId: string; warehouse?: string; channel?: string }>;

const DEFAULT_LIMIT = 100;

const DECISIONS = {
  approve: { from: ['held'], done: ['applying', 'applied'] },
  discard: { from: ['held', 'incomplete', 'receiving'], done: ['discarded'] },
} satisfies Record<string, Record<string, Snapshot['state'][]>>;

/** Those that need a person come first, so that no limit hides them, and then the newest. */
export async function listSnapshots(
  connection: Connection,
  { snapshotId, limit = DEFAULT_LIMIT }: Readonly<{ snapshotId?: string; limit?: number }> = {},
): Promise<SnapshotView[]> {
  const stuck = ({ state }: Snapshot): number => Number(state === 'held' || state === 'incomplete');
  const { queries } = connection;
  let found: Snapshot[] = [];
  for (let partition = (await queries.partitions(snapshotsQuery.service)) - 1; partition >= 0; partition--) {
    const pages = linkedPages((after) =>
      queries.askPartition(snapshotsQuery, partition, { snapshotId: snapshotId ?? null, after }),
    );
    for await (const page of pages) {
      found = [...found, ...page.snapshots]
        .sort((a, b) => stuck(b) - stuck(a) || b.startedAt - a.startedAt)
        .slice(0, limit);
    }
  }
  return found.map(viewOf);
}

/** Lets a held snapshot zero what it left out. */
export function approveSnapshot(connection: Connection, decision: Decision): Promise<SnapshotView> {
  return decide(connection, 'approve', decision);
}

/** Makes sure that a snapshot zeroes nothing. The rows that it named stay booked. */
export function discardSnapshot(connection: Connection, decision: Decision): Promise<SnapshotView> {
  return decide(connection, 'discard', decision);
}

async function decide(connection: Connection, type: keyof typeof DECISIONS, decision: Decision): Promise<SnapshotView> {
  const fields = { snapshotId: identifier, warehouse: optional(identifier), channel: optional(identifier) };
  const { snapshotId, by, reason, ...scope } = checkRequest(fields, decision);
  const name = `the snapshot ${JSON.stringify(snapshotId)}`;
  const find = async ({ warehouse, channel }: typeof scope): Promise<SnapshotView[]> =>
    (await listSnapshots(connection, { snapshotId, limit: Infinity })).filter(
      (it) => (warehouse ?? it.warehouse) === it.warehouse && (channel === null || channel === (it.channel ?? '*')),
    );
  const among = (all: readonly SnapshotView[], step: 'from' | 'done'): SnapshotView[] =>
    all.filter(({ state }) => DECISIONS[type][step].some((wanted) => wanted === state));

  let matches = await find(scope);
  const [waiting, ...others] = among(matches, 'from');
  if (others.length > 0)
    throw new StocklineError('usage', `${name} waits in several places; name the warehouse and channel`);
  if (waiting) {
    const { warehouse, channel } = waiting;
    await postAndWait(connection, snapshotsInbox, snapshotId, { type, snapshotId, warehouse, channel, by, reason });
    matches = await find({ warehouse, channel: channel ?? '*' });
  }
  const [decided] = among(matches, 'done');
  if (decided) return decided;
  const state = matches[0]?.state;
  if (!state)
    throw new StocklineError('not_found', `${name} is not known; "stockline snapshots list" shows those that are`);
  const advice = state === 'incomplete' || state === 'receiving' ? '; send its missing rows, or discard it' : '';
  throw new StocklineError('usage', `cannot ${type} ${name}, which is ${state}${advice}`);
}

function viewOf({ declared, startedAt, finishedAt, awaited, checkAt, ...rest }: Snapshot): SnapshotView {
  return {
    ...rest,
    declaredRows: declared?.rows ?? null,
    countedAt: declared && formatTime(declared.countedAt),
    startedAt: formatTime(startedAt),
    finishedAt: formatOptionalTime(finishedAt),
  };
}
