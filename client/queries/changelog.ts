import { unavailable } from '../../runtime/errors';
import { partitionFor } from '../../runtime/log/partitioner';
import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { type Projected, progressQuery } from '../../schemas/queries/changelog';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { inEachPartition } from './pages';

const TIMEOUT_MS = 5000;
const POLL_MS = 25;

export type Reader = Pick<Connection, 'log' | 'clock' | 'queries'>;

export async function changelogPartition({ queries }: Reader, sku: string): Promise<number> {
  return partitionFor(sku, await queries.partitions(progressQuery.service));
}

/** Gives the changelog a few seconds to read all that the ledger has booked so far, and returns that offset. */
export async function awaitChangelog({ log, clock, queries }: Reader, partition: number): Promise<number> {
  const [bounds] = await log.bounds([{ topic: ledgerChanges.name, partition }]);
  const end = bounds?.end ?? 0;
  const deadline = clock.elapsed() + TIMEOUT_MS;
  while ((await queries.askPartition(progressQuery, partition, {})).offset < end && clock.elapsed() < deadline) {
    await sleep(clock, POLL_MS);
  }
  return end;
}

/** Fails unless every partition of the changelog has read all that the ledger has booked so far. */
export async function requireCaughtUp(reader: Reader): Promise<void> {
  await inEachPartition(reader.queries, progressQuery, async (partition) => {
    const end = await awaitChangelog(reader, partition);
    requireCurrent(await reader.queries.askPartition(progressQuery, partition, {}), partition, end);
  });
}

/** A list that stops early is still true, but a sum with entries missing is wrong. */
export function requireCurrent<R>({ offset, result }: Projected<R>, partition: number, end: number): R {
  if (offset >= end) return result;
  const progress = `it has read partition ${partition} of ${ledgerChanges.name} to offset ${offset} of ${end}`;
  throw unavailable(`the changelog is behind: ${progress}; try again shortly`);
}
