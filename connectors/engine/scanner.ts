import { sleep } from '../../runtime/time/clock';
import { HOUR_MS, MINUTE_MS } from '../../schemas/values';
import type { Listing } from '../marketplace/marketplace';
import type { Listings } from './listings';
import type { Engine } from './setup';

export const LAST_SCAN = 'scan';
const REST_PER_PAGE_MS = 30_000;
const WAIT_STEP_MS = 1000;
const LONGEST_WAIT_MS = MINUTE_MS;
const SHORTEST_REST_MS = 5 * MINUTE_MS;
/** Covers a marketplace whose clock differs, or whose search lags. */
const NEW_LISTINGS_OVERLAP_MS = 15 * MINUTE_MS;

type LastScan = Readonly<{ endedAt: number; pages: number; newSince: number }>;

export function lastScanOf({ notes }: Engine): LastScan | null {
  return JSON.parse(notes.get(LAST_SCAN) ?? 'null');
}

/** Goes through all listings if that is due, or else through the new ones. Returns how long to rest. */
export async function scan(engine: Engine, listings: Listings): Promise<number> {
  const { account, notes, session } = engine;
  const { clock } = engine.connection;
  let last = lastScanOf(engine);
  const takeIn = async (pages: AsyncIterable<readonly Listing[]>): Promise<number> => {
    let count = 0;
    for await (const page of pages) {
      for (const listing of page) listings.takeInScanned(listing);
      count++;
      await sleep(clock, 0);
      if (last) await giveWay(engine);
    }
    return count;
  };

  await session.catchUp();
  const began = clock.now();
  if (!last || began >= last.endedAt + restAfter(engine, last) || began < last.endedAt) {
    const pages = await takeIn(account.listings());
    // Pages can shift under a scan, so a listing that it missed is looked for before it is forgotten.
    for (const id of listings.table.endScan()) {
      const row = listings.table.get(id);
      if (row) listings.readSoon(id, row);
    }
    last = { endedAt: clock.now(), pages, newSince: began };
  } else if (account.newListings) {
    await takeIn(account.newListings(last.newSince - NEW_LISTINGS_OVERLAP_MS));
    last = { ...last, newSince: began };
  }
  notes.set(LAST_SCAN, JSON.stringify(last));
  return Math.min(last.endedAt + restAfter(engine, last) - clock.now(), SHORTEST_REST_MS);
}

/** A scan spends the limits that pushes need, so after the first one each page waits a while for a backlog to clear. */
async function giveWay({ session, connection }: Engine): Promise<void> {
  for (let waited = 0; waited < LONGEST_WAIT_MS && session.pushes.isBacklogged(); waited += WAIT_STEP_MS) {
    await sleep(connection.clock, WAIT_STEP_MS, session.signal, 'poll');
  }
}

function restAfter({ setup, account }: Engine, { pages }: LastScan): number {
  const { scanMinutes } = setup.settings;
  if (scanMinutes) return scanMinutes * MINUTE_MS;
  return account.pace.scanIntervalMs ?? Math.min(Math.max(pages * REST_PER_PAGE_MS, SHORTEST_REST_MS), HOUR_MS);
}
