import { placeKey } from '../../domain/levels';
import { notFound, type StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import { type Snapshot, type SnapshotSkus, snapshotSkusQuery, snapshotsQuery } from '../../schemas/queries/snapshots';
import { allRows, linkedPages } from './pages';

type Internal = 'declared' | 'awaited' | 'checkAt' | 'tally' | 'surveyOutdated';
export type SnapshotView = Readonly<
  Omit<Snapshot, Internal | 'startedAt' | 'finishedAt'> & {
    declaredRows: number | null;
    countedAt: string | null;
    startedAt: string;
    finishedAt: string | null;
    /** For one that waits for a person: the id of a newer complete snapshot of the same stock. */
    supersededBy: string | null;
  }
>;
export type SnapshotDetail = SnapshotView & SnapshotSkus;

type Reader = Pick<Connection, 'queries'>;

const DEFAULT_LIMIT = 100;
const IMPORT_ID = /^import-[0-9a-f]{16}$/;

/** Every snapshot whose id starts with a prefix, a page at a time and in no order. */
export async function* snapshotPages({ queries }: Reader, prefix = ''): AsyncGenerator<Snapshot[]> {
  for (let partition = (await queries.partitions(snapshotsQuery.service)) - 1; partition >= 0; partition--) {
    const pages = linkedPages((after) =>
      queries.askPartition(snapshotsQuery, partition, { snapshotId: prefix || null, prefix: true, after }),
    );
    for await (const page of pages) yield page.snapshots;
  }
}

/** Each place of one snapshot. An import has a numbered snapshot for each place, and its id names them all. */
export async function snapshotsNamed(reader: Reader, id: string): Promise<Snapshot[]> {
  const found = await allRows(snapshotPages(reader, id));
  return found.filter(({ snapshotId }) => snapshotId === id || (IMPORT_ID.test(id) && snapshotId[id.length] === '-'));
}

export function unknownSnapshot(id: string): StocklineError {
  const advice = '"stockline snapshots list" shows those that are';
  return notFound(`the snapshot ${JSON.stringify(id)} is not known; ${advice}`);
}

/** Those that need a person come first, so that no limit hides them, and then the newest. */
export async function listSnapshots(
  reader: Reader,
  { snapshotId, limit = DEFAULT_LIMIT }: Readonly<{ snapshotId?: string; limit?: number }> = {},
): Promise<SnapshotView[]> {
  const first = (all: Snapshot[]): Snapshot[] =>
    all.sort((a, b) => Number(waits(b)) - Number(waits(a)) || b.startedAt - a.startedAt).slice(0, limit);
  let found = snapshotId === undefined ? [] : first(await snapshotsNamed(reader, snapshotId));
  const newest = new Map<string, Snapshot>();
  if (snapshotId === undefined || found.some(waits)) {
    for await (const page of snapshotPages(reader)) {
      if (snapshotId === undefined) found = first([...found, ...page]);
      for (const each of page) if (supersedes(each, newest.get(placeKey(each)))) newest.set(placeKey(each), each);
    }
  }
  return found.map((snapshot) => {
    const newer = newest.get(placeKey(snapshot));
    return viewOf(snapshot, newer && waits(snapshot) && supersedes(newer, snapshot) ? newer.snapshotId : null);
  });
}

/** Each place of one snapshot, with the first SKUs that it would zero, and the first that differ from the book. */
export async function showSnapshot(
  reader: Reader,
  { snapshotId: id }: Readonly<{ snapshotId: string }>,
): Promise<SnapshotDetail[]> {
  const details: SnapshotDetail[] = [];
  for (const view of await listSnapshots(reader, { snapshotId: id, limit: Infinity })) {
    const { snapshotId, warehouse, channel } = view;
    const skus = await reader.queries.ask(snapshotSkusQuery, snapshotId, { snapshotId, warehouse, channel });
    details.push({ ...view, ...skus });
  }
  if (details.length === 0) throw unknownSnapshot(id);
  return details;
}

function waits({ state }: Snapshot): boolean {
  return state === 'held' || state === 'incomplete';
}

/** Only a snapshot with all of its rows can take the place of another. */
function supersedes({ state, declared }: Snapshot, other: Snapshot | undefined): boolean {
  if (!declared || !['held', 'applying', 'applied'].includes(state)) return false;
  return declared.countedAt > (other?.declared?.countedAt ?? -Infinity);
}

export function viewOf(snapshot: Snapshot, supersededBy: string | null = null): SnapshotView {
  const { declared, startedAt, finishedAt, awaited, checkAt, tally, surveyOutdated, ...rest } = snapshot;
  return {
    ...rest,
    // Until its survey is done, nobody can be told what approving it would do.
    state: rest.state === 'held' && awaited > 0 ? 'surveying' : rest.state,
    declaredRows: declared?.rows ?? null,
    countedAt: declared && formatTime(declared.countedAt),
    startedAt: formatTime(startedAt),
    finishedAt: formatOptionalTime(finishedAt),
    supersededBy,
  };
}
