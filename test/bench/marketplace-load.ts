import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { sendValues } from '../../client/topics/send';
import { defineMarketplace } from '../../connectors/marketplace/marketplace';
import { sleep } from '../../runtime/time/clock';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { availability } from '../../schemas/topics/outbound';
import { Market, MINUTE, SECOND } from '../connector/market';
import { woocommerceStandIn } from '../stand-ins/woocommerce';

const CHUNK = 5000;
const SHOWN = 50;

/** Plays the ledger. Every availability is below what the listing shows, so that no push waits for a pull. */
async function publish(market: Market, skus: number) {
  for (let first = 0; first < skus; first += CHUNK) {
    const changes = Array.from({ length: Math.min(CHUNK, skus - first) }, (_, index) =>
      changeOf(market, first + index, 1 + ((first + index) % (SHOWN - 1)), 1),
    );
    await market.clock.run(sendValues(market.sandbox.connection, availability('shop'), changes));
  }
}

function changeOf(market: Market, index: number, available: number, version: number) {
  return { sku: `SKU-${index}`, channel: 'shop', delta: 0, available, version, causedAt: market.clock.now() };
}

async function waitFor(market: Market, isDone: () => unknown, stepMs: number) {
  while (!(await isDone())) await market.clock.advance(stepMs);
}

/** Watches a shop, goes live, and times the load in virtual time. A quarter of the way through, one SKU sells out. */
export async function benchLoad(standIn: StandIn, skus: number) {
  const market = new Market({ shop: standIn });
  const remote = market.remotes.shop;
  const { shop } = remote;
  const listings = Array.from({ length: skus }, (_, index) => shop.list(`SKU-${index}`, SHOWN));
  remote.settings = { mode: 'watch' };
  await market.apply([]);
  await publish(market, skus);
  await market.startConnectors();
  const began = market.clock.now();
  await waitFor(market, async () => (await market.status('shop'))?.lastScanAt, MINUTE);
  const scanSeconds = ((await market.status('shop')).lastScanAt - began) / SECOND;

  const times = { first: 0, last: 0, zero: 0 };
  let left = skus;
  shop.onWrite = (listing, quantity) => {
    times.first ||= market.clock.now();
    times.last = market.clock.now();
    if (quantity === 0) times.zero ||= times.last;
    if (listing.quantity === SHOWN) left--;
  };
  remote.settings = { mode: 'live' };
  await market.apply([]);
  await waitFor(market, () => left <= skus * 0.75, SECOND);
  const soldOut = changeOf(
    market,
    Math.max(
      0,
      listings.findLastIndex(({ quantity }) => quantity === SHOWN),
    ),
    0,
    2,
  );
  await market.clock.run(sendValues(market.sandbox.connection, availability('shop'), [soldOut]));
  await waitFor(market, () => left === 0 && times.zero, 10 * SECOND);
  await market.close();

  const perSecond = skus / ((times.last - times.first) / SECOND);
  return {
    scanSeconds,
    perSecond,
    zeroSeconds: (times.zero - soldOut.causedAt) / SECOND,
    faults: shop.violations.length + shop.gate.overruns,
  };
}

/** Scans, loads and restarts. The marketplace keeps one byte for each listing and the log is a file, so the memory is the connector's. */
async function benchMemory(skus: number) {
  const quantities = new Uint8Array(skus).fill(SHOWN);
  const listingOf = (index: number) => ({
    id: String(10 ** 12 + index),
    sku: `SKU-${index}`,
    quantity: quantities[index],
  });
  let pushed = 0;
  const marketplace = defineMarketplace({
    name: 'bytes',
    settings: z.object({}),
    secrets: z.object({}),
    limits: {},
    open: ({ clock }) => ({
      pace: { pushSize: 250, readSize: 250, pushesPerSecond: 10, pullIntervalMs: MINUTE },
      check: async () => ({ account: 'bytes' }),
      async *listings() {
        for (let first = 0; first < skus; first += 250) {
          await sleep(clock, 50, undefined, 'poll');
          yield Array.from({ length: Math.min(250, skus - first) }, (_, index) => listingOf(first + index));
        }
      },
      read: async (known) => known.map(({ id }) => listingOf(Number(id) - 10 ** 12)),
      async *orders() {},
      async push(changes) {
        for (const { listing, quantity } of changes) quantities[Number(listing.id) - 10 ** 12] = quantity;
        pushed += changes.length;
        return [];
      },
      reject: async () => 'done',
    }),
  });
  const dataDir = mkdtempSync(join(tmpdir(), 'bench-marketplace-'));
  const market = new Market({ shop: { ...woocommerceStandIn, marketplace } }, {}, dataDir);
  try {
    await market.apply([]);
    await publish(market, skus);
    await market.startConnectors();
    await waitFor(market, () => pushed >= skus, 10 * SECOND);
    await market.stopConnectors();
    await market.startConnectors();
    await market.clock.advance(MINUTE);
    const { listings } = await market.status('shop');
    if (listings.same !== skus || pushed !== skus) throw new Error(`${pushed} pushes left ${JSON.stringify(listings)}`);
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    return { peakMb: Math.round(maxRSS / 1024), cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 };
  } finally {
    await market.close();
    rmSync(dataDir, { recursive: true });
  }
}

// Peak memory is a process's, so this part runs in one of its own.
if (require.main === module)
  void benchMemory(Number(process.argv[2])).then((result) => console.log(JSON.stringify(result)));
