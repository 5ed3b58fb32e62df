import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { followTopic } from '../../client/topics/read-topic';
import { SERVICE_NAMES } from '../../services/hosting';
import { bid, deposit, lot } from '../support/auction-events';
import { Deployment, type RunningProcess } from '../support/deployment';
import { count } from '../support/scenario';

export type AuctionLoad = {
  lots: number;
  /** How many of the lots get a burst of bids in their last seconds, and how many bids each. */
  hotLots: number;
  hotBids: number;
  /** How long the listings have to open before they all end. */
  leadMs: number;
  /** Kills every process with SIGKILL as soon as the first settlement shows, and starts them again. */
  kill: boolean;
};

export const FULL_LOAD: AuctionLoad = { lots: 10_000, hotLots: 100, hotBids: 300, leadMs: 20_000, kill: false };

const SKUS = 100;
const BIDDERS = 500;
const ON_FILE = 100_000_000;
const BURST_MS = 2000;
const TIMEOUT_MS = 100_000;

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const bidder = (index: number) => `bidder-${index % BIDDERS}`;

/** Ends many lots in the same second on real Kafka, times their settlement, and throws unless each settled once. */
export async function benchAuctions(load: AuctionLoad = FULL_LOAD) {
  const deployment = await Deployment.create({ log: 'kafka', partitions: 2 });
  try {
    const groups = [['auctions'], SERVICE_NAMES.filter((name) => name !== 'auctions' && name !== 'gateway')];
    const processes = await Promise.all(groups.map((services) => deployment.run(...services)));
    await deployment.send(times(SKUS, (sku) => count(`sku-${sku}`, load.lots, '01:00')));
    await deployment.send(times(BIDDERS, (index) => deposit(bidder(index), ON_FILE)));
    await deployment.settle();

    const bellAt = Date.now() + load.leadMs;
    const [timing] = await Promise.all([watch(deployment, load, bellAt, processes), play(deployment, load, bellAt)]);
    await deployment.settle();
    return { ...load, ...timing, allOrderedMs: Date.now() - bellAt, bidsCounted: await check(deployment, load) };
  } finally {
    await deployment.close();
  }
}

async function play(deployment: Deployment, { lots, hotLots, hotBids }: AuctionLoad, bellAt: number) {
  const endsAt = new Date(bellAt).toISOString();
  const listings = times(lots, (index) => [
    lot(`lot-${index}`, `sku-${index % SKUS}`, { endsAt }),
    bid(`lot-${index}`, bidder(index), 1000),
  ]);
  await deployment.send(listings.flat());
  await sleep(bellAt - BURST_MS - Date.now());
  const madeAt = new Date(bellAt - BURST_MS).toISOString();
  await deployment.send(
    times(hotLots * hotBids, (index) => bid(`lot-${index % hotLots}`, bidder(index * 7), 1001 + index, madeAt)),
  );
}

async function watch(deployment: Deployment, load: AuctionLoad, bellAt: number, processes: RunningProcess[]) {
  const deadline = AbortSignal.timeout(load.leadMs + TIMEOUT_MS);
  let seen = 0;
  let firstSettledMs = null;
  let settledAtKill = null;
  for await (const entries of followTopic(deployment.connection, 'auction.settlements', deadline)) {
    seen += entries.length;
    firstSettledMs ??= Date.now() - bellAt;
    if (load.kill && settledAtKill === null) {
      await Promise.all(processes.map((running) => running.stop('SIGKILL')));
      settledAtKill = seen;
      await Promise.all(processes.map(({ args, variables }) => deployment.spawn(args, variables).ready()));
    }
    if (seen >= load.lots) return { firstSettledMs, allSettledMs: Date.now() - bellAt, settledAtKill };
  }
  throw new Error(`only ${seen} of ${load.lots} lots settled`);
}

/** The winners are worked out afresh from the order of `auction.events`. Returns how many bids beat their close. */
async function check(deployment: Deployment, load: AuctionLoad) {
  const best = new Map();
  const closed = new Set();
  let counted = 0;
  for (const event of await deployment.values('auction.events')) {
    if (event.type === 'close') closed.add(event.lotId);
    if (event.type !== 'bid' || closed.has(event.lotId)) continue;
    counted++;
    if (event.amount > (best.get(event.lotId)?.amount ?? 0)) best.set(event.lotId, event);
  }
  const winners = [...best.values()];
  const { stock, bidders, topics } = await deployment.report();
  const same = (actual: string[], expected: string[]) => assert.deepEqual(actual.sort(), expected.sort());
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  const settlements = await deployment.values('auction.settlements');
  const outcomes = await deployment.values('orders.outcomes');
  same(
    settlements.map((it) => `${it.lotId} ${it.winner} ${it.price} ${it.escrow}`),
    winners.map((it) => `${it.lotId} ${it.bidder} ${it.amount} held`),
  );
  same(
    outcomes.map((it) => `${it.orderId} ${it.quantity} ${it.outcome}`),
    winners.map((it) => `${it.lotId} 1 reserved`),
  );
  assert.equal(sum(Object.values(stock).map(({ reserved }) => reserved)), load.lots);
  const onFile = sum(Object.values(bidders).map((it) => it.deposit.EUR));
  assert.equal(onFile + sum(winners.map(({ amount }) => amount)), BIDDERS * ON_FILE);
  assert.equal(topics['dead-letters'].length, 0);
  return counted;
}
