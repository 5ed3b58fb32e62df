import assert from 'node:assert/strict';
import { historyOf } from '../../../client/queries/history';
import { stockThen } from '../../../client/queries/stock';
import { benchChangelog } from '../changelog';
import { amount, type Figure, median, percentile, repeat, secondsOf } from '../harness/figures';
import type { Rig } from '../harness/rig';
import { skuName } from '../harness/shelf';
import { type Suite, scaled } from '../harness/suite';
import { millionPositions, processOf } from './million';

/** Asks about one random SKU after another. The first tenth only warms up. */
async function delaysMs(rig: Rig, questions: number, ask: (sku: number) => Promise<void>): Promise<number[]> {
  const pick = rig.input.evenly(rig.shape.skus);
  const seconds = await repeat(Math.round(1.1 * questions), (index) => secondsOf(() => ask(pick(index))));
  return seconds.slice(-questions).map((each) => each * 1000);
}

const http: Suite = {
  name: 'http',
  title: 'Stock queries over HTTP, through the gateway to a ledger in another process',
  setUp: millionPositions,
  async run(options, rig) {
    const { url } = processOf(rig, 'gateway');
    const delays = await delaysMs(rig, scaled(3000, options), async (sku) => {
      const stock = await (await fetch(`${url}/v1/stock?sku=${skuName(sku)}`)).json();
      assert.equal(stock.onHand, rig.shelf.expected[sku]);
    });
    return [
      { label: `Median, among ${amount(rig.shape.skus)} positions`, unit: 'ms', value: median(delays) },
      { label: 'P99', unit: 'ms', value: percentile(delays, 99), atMost: 20 },
    ];
  },
};

const history: Suite = {
  name: 'history',
  title: 'History and past stock',
  setUp: millionPositions,
  async run(options, rig) {
    const { connection, shelf } = rig;
    const questions = scaled(500, options);
    const pages = await delaysMs(rig, questions, async (sku) => {
      assert.equal((await historyOf(connection, skuName(sku))).entries.length, 1);
    });
    const pasts = await delaysMs(rig, questions, async (sku) => {
      const past = await stockThen(connection, skuName(sku), { by: 'occurredAt', time: Date.now() });
      assert.equal(past.onHand, shelf.expected[sku]);
    });
    const entries = scaled(1_000_000, options);
    const long = await benchChangelog(entries, 1);
    const among = `among ${amount(rig.shape.skus)} positions`;
    const within = `of a SKU with ${amount(entries)} entries, without the network`;
    return [
      { label: `A history page's P99, ${among}`, unit: 'ms', value: percentile(pages, 99) },
      { label: `A past stock's P99, ${among}`, unit: 'ms', value: percentile(pasts, 99) },
      { label: `A history page ${within}`, unit: 'ms', value: long.historyMs },
      { label: `A past stock ${within}`, unit: 'ms', value: long.pastStockMs },
    ];
  },
};

const exporting: Suite = {
  name: 'export',
  title: 'Export to CSV',
  setUp: millionPositions,
  async run(_options, rig) {
    const positions = rig.shelf.expected.length;
    const timed = async (label: string, ...flags: string[]): Promise<Figure> => {
      const value = await secondsOf(async () => {
        const { stdout, stderr } = await rig.side.cli(['export', '--csv', ...flags]);
        assert.equal(stdout.trim().split('\n').length, 1 + positions, stderr);
      });
      return { label: `${amount(positions)} positions, ${label}`, unit: 's', value };
    };
    return [await timed('now'), await timed('at a past time', '--at', new Date().toISOString())];
  },
};

export const queries = [http, history, exporting];
