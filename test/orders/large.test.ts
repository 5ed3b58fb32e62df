import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, count, level, order, play, summarise } from '../support/scenario';

const SKUS = Array.from({ length: 20 }, (_, index) => `S${index}`);
const stocked = (units) => SKUS.map((sku) => count(sku, units, '01:00'));
const lines = (length, from = 0) => Array.from({ length }, (_, i) => [SKUS[i % SKUS.length], 1, `L${from + i}`]);
const everySku = (stock) => Object.fromEntries(SKUS.map((sku) => [sku, stock]));
const tally = (outcomes, outcome) => outcomes.filter((each) => each.endsWith(outcome)).length;

test('the largest event is placed, amended, shipped and returned', async () => {
  const report = await play([
    ...stocked(100),
    order('placed', 'X', '02:00', lines(2000)),
    order('amended', 'X', '03:00', lines(1800)),
    order('shipped', 'X', '04:00', lines(1000)),
    order('returned', 'X', '05:00', lines(200)),
  ]);
  const { outcomes, stock, deadLetters } = summarise(report);
  expect([outcomes.length, tally(outcomes, 'reserved'), deadLetters]).toEqual([2000, 2000, 0]);
  expect(stock).toMatchObject(everySku(level(60, 40, 20)));
});

test('the short lines of a large order are rejected with one apology', async () => {
  const { outcomes, notifications } = summarise(
    await play([...stocked(90), order('placed', 'X', '02:00', lines(2000))]),
  );
  expect([tally(outcomes, 'reserved'), tally(outcomes, 'rejected')]).toEqual([1800, 200]);
  expect(notifications).toEqual(['oversell_apology']);
});

test('an event of too many lines is refused whole', async () => {
  const { topics } = await play([...stocked(200), order('placed', 'X', '02:00', lines(2001))]);
  expect(topics['orders.outcomes']).toEqual([]);
  expect(topics['dead-letters']).toMatchObject([{ cause: expect.stringMatching(/lines.*2,?000/) }]);
});

test('a full order refuses more lines, and keeps those that it has', async () => {
  const events = [0, 1, 2, 3, 4, 5].map((part) => order('placed', 'X', '02:00', lines(2000, part * 2000)));
  const { topics } = await play([...stocked(1000), ...events]);
  expect(topics['orders.outcomes'].length).toBeGreaterThan(10_000);
  expect(topics['dead-letters']).toMatchObject([{ cause: expect.stringContaining('limit of about 10,000 lines') }]);
});

test('a large order ends the same whether its events come one at a time or in one batch', async () => {
  const all = lines(100);
  const each = (type, time, some) => some.map((line) => order(type, 'X', time, [line], { reference: line[2] }));
  const events = [
    order('placed', 'X', '02:00', all.slice(0, 90), { expiresAt: at('23:30') }),
    ...each('placed', '02:10', all.slice(90)),
    ...each('cancelled', '03:00', all.slice(0, 20)),
    ...each('shipped', '04:00', all.slice(20)),
    ...each('returned', '05:00', all.slice(20, 40)),
  ];
  const sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')) });
  try {
    await sandbox.send(...stocked(10));
    await sandbox.send(...events);
    for (const report of [await sandbox.run(reportOf(sandbox.connection)), await play([...stocked(10), ...events])]) {
      expect(report.stock).toMatchObject(everySku(level(7, 0, 7)));
      expect(tally(summarise(report).outcomes, 'reserved')).toBe(100);
    }
  } finally {
    await sandbox.close();
  }
});
