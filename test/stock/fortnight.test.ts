import fc from 'fast-check';
import { groupBy } from '../../runtime/collections';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { BASE_SETTINGS, streamFaults } from '../support/scenario';
import { DAYS, HOURS, type Order, START, sumBy, trade } from './fortnight';
import { invoiceLines, testWithInvoices } from './invoices';

const SEED = Number(process.env.SEED ?? 20260302);
const [MINUTE, DAY] = [60_000, 86_400_000];

/** `low` and `high` are the most SKU-hours, in per cent, that may be wrong each way. `advice` is in its one alert. */
const SELLERS = {
  shelf: { sites: ['shelf'], low: 0, high: 0 },
  scarce: { sites: ['shelf'], cover: 0.5, low: 0, high: 0 },
  net: { sites: ['net'], low: 2, high: 0.1 },
  undeclared: { sites: ['net'], low: 100, high: 0.1, advice: 'counts: net' },
  picks: { sites: ['picks'], kind: 'pick', low: 0, high: 0 },
  losses: { sites: ['picks'], low: 100, high: 0.1, advice: 'reportsPicks: true' },
  mixed: { sites: ['net', 'net', 'picks', 'picks', 'plain', 'shelf'], kind: 'pick', low: 2, high: 0.5 },
} as const;
const settings = {
  ...BASE_SETTINGS,
  channels: { web: {} },
  warehouses: { 'net/net': { counts: 'net' }, 'mixed/net': { counts: 'net' } },
};

async function expectFortnight(orders: Order[]) {
  const trades = Object.entries(SELLERS).map(([seller, setUp]) => ({ seller, setUp, ...trade(seller, orders, setUp) }));
  const sandbox = await Sandbox.start({ settings, now: START, partitions: 2 });
  const events = trades.flatMap((each) => each.events).sort((a, b) => a.time - b.time);
  try {
    for (const [time, together] of groupBy(events, ({ time }) => time)) {
      sandbox.clock.wallMs = time;
      await sandbox.send(...together.map(({ event }) => event));
    }
    const report = await sandbox.run(reportOf(sandbox.connection));
    expect([report.topics['dead-letters'], streamFaults(report)]).toEqual([[], []]);
    const bySku = groupBy(report.topics['availability.web'], ({ sku }) => sku);
    const faults = trades.flatMap(({ seller, setUp, free, short }) => {
      const wrong = { low: 0, high: 0 };
      for (const [sku, changes] of free) {
        for (const time of HOURS.map((hour) => hour + 45 * MINUTE)) {
          const gap =
            bySku.get(sku).findLast(({ causedAt }) => Date.parse(causedAt) <= time).available - sumBy(changes, time);
          if (gap !== 0) wrong[gap < 0 ? 'low' : 'high'] += 100 / (free.size * HOURS.length);
        }
      }
      const isOwn = (name) => name?.startsWith(`${seller}/`);
      const rejected = report.topics['orders.outcomes'].filter(
        ({ sku, outcome }) => isOwn(sku) && outcome === 'rejected',
      );
      const told = report.topics.alerts.filter(({ kind, warehouse }) => kind === 'feed_mismatch' && isOwn(warehouse));
      const advised =
        'advice' in setUp ? told.length === 1 && told[0].message.includes(setUp.advice) : told.length === 0;
      const holds = wrong.low <= setUp.low && wrong.high <= setUp.high && rejected.length === short && advised;
      return holds ? [] : [{ seller, ...wrong, rejected: rejected.length, short, told }];
    });
    expect(faults).toEqual([]);
    expect(trades.find(({ seller }) => seller === 'scarce').short).toBeGreaterThan(0);
  } finally {
    await sandbox.close();
  }
}

test(`a fortnight's trade stays right, and refunds only what is short, whatever the feeds (seed ${SEED})`, () => {
  const lines = fc.uniqueArray(
    fc.tuple(fc.constantFrom(...'ABCDEFGHIJKLMNOP'), fc.constantFrom(1, 1, 2, 3, 6, 12, 48)),
    {
      selector: ([sku]) => sku,
      minLength: 1,
      maxLength: 3,
    },
  );
  const days = fc.sample(fc.record({ minute: fc.nat(119), lines }), { seed: SEED, numRuns: 5 * DAYS, unbiased: true });
  return expectFortnight(
    days.map(({ minute, lines }, n) => {
      const time = START + Math.floor(n / 5) * DAY + (8 * 60 + (n % 5) * 120 + minute) * MINUTE + 5000;
      return { id: `order-${n}`, time, lines: new Map(lines) };
    }),
  );
});

testWithInvoices('so does a fortnight of real invoices', () => {
  const [nth, offset] = [Number(process.env.NTH ?? 200), Number(process.env.OFFSET ?? 0)];
  const rows = invoiceLines();
  const first = Date.parse(rows[0][3].slice(0, 10));
  const sales = rows
    .map(([id, sku, units, date]) => ({
      id,
      sku,
      units: Number(units),
      time: Date.parse(`${date.replace(' ', 'T')}Z`) - first,
    }))
    .filter(({ id, sku, units, time }) => /^\d/.test(id) && /^\d/.test(sku) && units > 0 && time < DAYS * DAY);
  const chosen = new Set([...new Set(sales.map(({ sku }) => sku))].sort().filter((_, n) => n % nth === offset));
  const invoices = groupBy(
    sales.filter(({ sku }) => chosen.has(sku)),
    ({ id }) => id,
  );
  const orders = [...invoices].map(([id, own], n) => {
    const lines = new Map();
    for (const { sku, units } of own) lines.set(sku, (lines.get(sku) ?? 0) + units);
    // Invoices of one minute are set apart, or they would race.
    return { id, time: START + own[0].time + 5000 + n, lines };
  });
  return expectFortnight(orders.sort((a, b) => a.time - b.time));
});
