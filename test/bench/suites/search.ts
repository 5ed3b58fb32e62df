import assert from 'node:assert/strict';
import { listStock } from '../../../client/queries/search';
import { STOCK_SORTS } from '../../../schemas/queries/stock-filters';
import { amount, type Figure, median, percentile, repeat, secondsOf } from '../harness/figures';
import { Rig, STOCK_SERVICES } from '../harness/rig';
import { skuName } from '../harness/shelf';
import { note, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, diskMb, peakMb } from '../harness/usage';
import { processOf } from './million';

const COLOURS = ['Red', 'Crème', 'Żółty', 'Grün', 'Navy', 'Olive', 'Black'];
const GOODS = ['mug', 'teapot', 'lamp', 'cushion', 'kettle', 'blanket', 'vase', 'bowl', 'rug', 'clock', 'jar'];
const NAMED_SHARE = 0.2;
const nameOf = (sku: number) => `${COLOURS[sku % COLOURS.length]} ${GOODS[sku % GOODS.length]} no. ${sku % 997}`;

/** What a person asks, given a random SKU. Each must find something, unless it is marked as a miss. */
const QUESTIONS: Record<string, (sku: number) => [path: string, query: Record<string, string>, miss?: boolean]> = {
  'A part of a SKU': (sku) => ['search', { q: skuName(sku).slice(-5) }],
  'Words of a name': (sku) => ['search', { q: `${['creme', 'zolty', 'GRUN'][sku % 3]} ${GOODS[sku % GOODS.length]}` }],
  'One or two letters, or a miss': (sku) => ['search', { q: ['k', 'ug', 'qx', 'mug teapot'][sku % 4] }, true],
  'Stock by state, channel and any sort': (sku) => [
    'search/stock',
    {
      ...[{}, { only: 'out' }, { only: 'out', channel: 'c0' }, { warehouse: 'w1' }, { channel: 'c1' }][sku % 5],
      sort: STOCK_SORTS[sku % 4],
      order: sku % 3 ? 'ascending' : 'descending',
    },
  ],
  'Stock by words, sorted': (sku) => [
    'search/stock',
    { q: sku % 2 ? skuName(sku).slice(-4) : GOODS[sku % GOODS.length], sort: 'free' },
  ],
  'Orders by state': (sku) => ['search/orders', { state: sku % 2 ? 'open' : 'reserved' }],
};

async function ask(rig: Rig, question: (typeof QUESTIONS)[string], sku: number): Promise<void> {
  const [path, query, miss] = question(sku);
  const answer = await (
    await fetch(`${processOf(rig, 'gateway').url}/v1/${path}?${new URLSearchParams(query)}`)
  ).json();
  assert(miss ? answer.skus : (answer.skus ?? answer.stock ?? answer.orders)?.length > 0, JSON.stringify(query));
}

async function untilIndexed(rig: Rig): Promise<void> {
  // An answer that has waited for less than it might has seen everything.
  while ((await secondsOf(() => listStock(rig.connection, { limit: 1, waitMs: 5000 }))) >= 5);
}

export const search: Suite = {
  name: 'search',
  title: 'Search and filtered lists over HTTP, with the index in a process of its own',
  async run(options) {
    const skus = scaled(1_000_000, options, 1000);
    const rig = await Rig.stockline(options, { skus }, [[...STOCK_SERVICES, 'orders', 'gateway']]);
    return rig.use(async () => {
      const figures: Figure[] = [];
      const add = (label: string, unit: string, value: number, atMost?: number) => {
        note(label, { [unit]: value });
        figures.push({ label, unit, value, atMost });
      };
      const { input } = rig;
      await rig.settle(input.counts(skus, (sku) => (sku % 100 === 99 ? 0 : 50 + ((sku * 7919) % 500))));
      const stocked = input.evenly(skus / 100);
      const orders = input.orders(skus / 50, (index) => 100 * stocked(index));
      await rig.settle(input.names(skus * NAMED_SHARE, nameOf), orders);
      note('loaded');

      await rig.start([['search']]);
      const { child, dataDir } = processOf(rig, 'search');
      const cpu = () => cpuSeconds([child.pid]);
      add(`Building the index of ${amount(skus)} SKUs`, 's', await secondsOf(() => untilIndexed(rig)));
      add('Its CPU time', 's', cpu());
      assert.equal((await listStock(rig.connection, { only: 'out' })).total, skus / 100);

      const pick = input.evenly(skus);
      const questions = scaled(200, options);
      for (const [label, question] of Object.entries(QUESTIONS)) {
        const before = cpu();
        const seconds = await repeat(questions, (index) => secondsOf(() => ask(rig, question, pick(index))));
        add(`${label}: median`, 'ms', 1000 * median(seconds));
        add(`${label}: P99`, 'ms', 1000 * percentile(seconds, 99), 100);
        add(`${label}: the index's CPU time for each`, 'ms', (1000 * (cpu() - before)) / questions);
      }
      add("The index's file", 'MB', diskMb([dataDir]));
      add('Its peak memory', 'MB', peakMb([child.pid]));

      // The questions have just been asked, so the index takes the most that it may under a backlog.
      const flood = input.increments(skus / 2, pick);
      const [own, all] = [cpu(), cpuSeconds(rig.pids)];
      await rig.deliver(flood);
      add("Its share of Stockline's CPU time in a flood", '%', (100 * (cpu() - own)) / (cpuSeconds(rig.pids) - all));
      add('Catching up after that flood', 's', await secondsOf(() => untilIndexed(rig)));
      return figures;
    });
  },
};
