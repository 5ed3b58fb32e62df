import { sleep } from '../../runtime/time/clock';
import { STANDINGS } from './listing-table';
import type { Listings } from './listings';
import { LoopRunner } from './loop-runner';
import type { OrderPuller } from './order-puller';
import { lastScanOf, scan } from './scanner';
import type { Engine } from './setup';
import { type ConnectorStatus, STATUS_NOTE } from './status';
import { runUploads } from './uploader';

const STATUS_INTERVAL_MS = 2000;
const LONGEST_REST_MS = 10_000;
/** A scan that fails starts again from its first page, which may cost much of a day's limit. */
const SCAN_BACKOFF_MS = 60_000;
const DIFFERENCES_TO_SHOW = 20;

/** All that a connector does besides the kit's pushes and rejections. */
export function loopsOf(engine: Engine, listings: Listings, puller: OrderPuller): Promise<void>[] {
  const { account, connection, session, notes } = engine;
  const { clock } = connection;
  const { bulkUpload } = account;
  const runner = new LoopRunner(engine);

  const caughtUp = session.catchUp();

  async function resume(): Promise<void> {
    await caughtUp;
    while (listings.reviewWaiting() && !session.signal.aborted) await sleep(clock, 0);
  }
  async function pull(): Promise<number> {
    await puller.pull();
    return puller.intervalMs;
  }
  async function readBack(): Promise<number> {
    await caughtUp;
    if (await listings.readBack()) return 0;
    // A listing that is due and was not read is in a push, whose end triggers the wakeup.
    const restMs = listings.table.nextReadAt() - clock.now();
    return restMs > 0 ? Math.min(restMs, LONGEST_REST_MS) : LONGEST_REST_MS;
  }
  async function report(): Promise<number> {
    notes.set(STATUS_NOTE, JSON.stringify(statusOf(engine, listings, runner)));
    session.wake();
    return STATUS_INTERVAL_MS;
  }

  return [
    resume(),
    runner.repeat('pull orders', pull),
    runner.repeat('wait for orders to be booked', () => puller.confirm().then(() => LONGEST_REST_MS), {
      wakeup: puller.pulled,
    }),
    runner.repeat('find listings', () => scan(engine, listings), { leastBackoffMs: SCAN_BACKOFF_MS }),
    runner.repeat('read listings back', readBack, { wakeup: listings.readDue }),
    runner.repeat('report its status', report),
    ...(bulkUpload && engine.isLive ? [runner.repeat('upload', () => runUploads(engine, listings, bulkUpload))] : []),
  ];
}

function statusOf(engine: Engine, { table }: Listings, { problems }: LoopRunner): ConnectorStatus {
  const different = table.find('withStanding', STANDINGS.indexOf('different'), DIFFERENCES_TO_SHOW);
  return {
    mode: engine.setup.settings.mode,
    ...engine.activity,
    lastScanAt: lastScanOf(engine)?.endedAt ?? null,
    listings: table.counts,
    differences: different.map(([id, row]) => ({
      id,
      sku: row.sku ?? '',
      shows: row.quantity,
      available: row.available ?? 0,
    })),
    problems: [...problems.values()],
  };
}
