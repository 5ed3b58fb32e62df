import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { BASE_SETTINGS, count, move, order } from '../support/scenario';

// Chen, Sain and Guo (2012), "Online Retail", UCI Machine Learning Repository.
const FILE = join(__dirname, '../../../shared/data/retail-2010-12.csv');
const OPENING = 20_000;
const LAST_SHIPPED = '2010-12-20';
const SEED = 201012;

(existsSync(FILE) ? test : test.skip)(
  "a month of real invoices, each sent up to three times, ends at the file's arithmetic",
  async () => {
    const rows = parse<Record<string, string>>(readFileSync(FILE), { columns: true });
    const expected = new Map();
    const invoices = new Map();
    const events = [];
    for (const [index, { InvoiceNo: id, StockCode: sku, Quantity, InvoiceDate }] of rows.entries()) {
      const [units, time] = [Number(Quantity), `${InvoiceDate.replace(' ', 'T')}Z`];
      const balance = expected.get(sku) ?? expected.set(sku, { onHand: OPENING, reserved: 0 }).get(sku);
      if (units < 0) {
        // A cancellation does not name its order, so it comes back as stock. Other negative rows are write-offs.
        const delta = id.startsWith('C') ? -units : units;
        events.push(move(`row-${index}`, sku, delta, time));
        balance.onHand += delta;
        continue;
      }
      const invoice = invoices.get(id) ?? invoices.set(id, { time, lines: [] }).get(id);
      invoice.lines.push([sku, units]);
      if (invoice.time < LAST_SHIPPED) balance.onHand -= units;
      else balance.reserved += units;
    }
    for (const [id, { time, lines }] of invoices) {
      events.push(order('placed', id, time, lines));
      if (time < LAST_SHIPPED) events.push(order('shipped', id, time));
    }
    const moments = fc.sample(fc.array(fc.noBias(fc.nat()), { minLength: 1, maxLength: 3 }), {
      seed: SEED,
      numRuns: events.length,
    });
    const arrivals = events.flatMap((event, index) => moments[index].map((moment) => ({ moment, event })));

    const sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse('2011-01-01T00:00Z') });
    try {
      await sandbox.send(...[...expected.keys()].map((sku) => count(sku, OPENING, '2010-11-30T00:00:00Z')));
      await sandbox.send(...arrivals.sort((a, b) => a.moment - b.moment).map(({ event }) => event));
      const { stock, topics } = await sandbox.run(reportOf(sandbox.connection));
      const balances = Object.entries(stock).map(([sku, { onHand, reserved }]) => [sku, { onHand, reserved }]);
      expect(Object.fromEntries(balances)).toEqual(Object.fromEntries(expected));
      const lines = [...invoices].flatMap(([id, { lines }]) => lines.map(([sku]) => `${id}/${sku} reserved`));
      const outcomes = topics['orders.outcomes'].map((line) => `${line.orderId}/${line.lineId} ${line.outcome}`);
      expect(outcomes.sort()).toEqual([...new Set(lines)].sort());
      expect(topics['dead-letters']).toEqual([]);
      expect(await sandbox.run(verify(sandbox.connection))).toMatchObject({ skus: expected.size, differences: [] });
    } finally {
      await sandbox.close();
    }
  },
);
