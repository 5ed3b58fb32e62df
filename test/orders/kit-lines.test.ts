import fc from 'fast-check';
import { getOrder, listOrders } from '../../client/queries/orders';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, catalog, count, kit, order } from '../support/scenario';
import { kitRace, raceFaults } from './kit-race';

const SEED = Number(process.env.SEED ?? 20260302);

/** Sends each list of events at once, so that their messages cross. The clock stands still, so no wait times out. */
async function afterBatches(settings, batches, look = (sandbox) => sandbox.run(reportOf(sandbox.connection))) {
  const sandbox = await Sandbox.start({ settings: { ...BASE_SETTINGS, ...settings }, now: Date.parse(at('23:00')) });
  try {
    for (const events of batches) await sandbox.send(...JSON.parse(JSON.stringify(events)));
    return await look(sandbox);
  } finally {
    await sandbox.close();
  }
}

test.each([
  ['cancel-line', ['w1', 'w2']],
  ['cancel-order', ['w1', 'w2']],
])(`under %s in %j, competing kits get all their parts or none (seed ${SEED})`, async (onShortage, warehouses) => {
  const sizes = { orders: 6, units: 6 / warehouses.length, warehouses, time: at('01:00') };
  const races = Array.from({ length: 40 }, (_, n) => kitRace(`${n}.`, SEED + n, sizes));
  const batches = [races.flatMap(({ setUp }) => setUp), races.flatMap(({ orders }) => orders)];
  const report = await afterBatches({ orders: { onShortage } }, batches);
  expect(races.flatMap((race) => raceFaults(race, report, onShortage === 'cancel-order'))).toEqual([]);
});

test('a line is not rejected while the record that makes its SKU a kit is queued', async () => {
  const counts = [count('A', 5, '01:00'), count('SET', 0, '01:00')];
  const { topics } = await afterBatches({}, [
    counts,
    [order('placed', 'X', '02:00', [['SET', 1]]), kit('SET', [['A', 2]])],
  ]);
  expect(topics['orders.outcomes']).toMatchObject([{ outcome: 'reserved', from: [{ sku: 'A', quantity: 2 }] }]);
});

test(`shuffled and repeated definitions and order events end at the model's balances (seed ${SEED})`, async () => {
  const ROUNDS = 5;
  const TAKES = { SET: { A: 1, B: 2.5 }, CODE: { A: 1 }, B: { B: 1 }, GIFT: {} };
  const story = fc.record({
    lines: fc.dictionary(fc.constantFrom(...Object.keys(TAKES)), fc.tuple(fc.nat(2), fc.nat(2), fc.nat(2), fc.nat(2)), {
      minKeys: 1,
    }),
    rounds: fc.array(fc.array(fc.nat(ROUNDS - 1), { minLength: 1, maxLength: 2 }), { minLength: 9, maxLength: 9 }),
  });
  const stories = fc.sample(story, { seed: SEED, numRuns: 80, unbiased: true });
  const batches = Array.from({ length: ROUNDS }, () => []);
  const expected = {};
  for (const [n, { lines, rounds }] of stories.entries()) {
    // A line's units are open, kept by the buyer, returned or cancelled. One more is always open.
    const event = (type, time, unitsOf) => {
      const named = Object.entries(lines)
        .map(([sku, units]) => [n + sku, unitsOf(units)])
        .filter(([, units]) => units > 0);
      return named.length > 0 ? [order(type, `X${n}`, time, named, { accepted: true })] : [];
    };
    const events = [
      [count(`${n}A`, 100, '01:00')],
      [count(`${n}B`, 100, '01:00')],
      [
        kit(`${n}SET`, [
          [`${n}CODE`, 1],
          [`${n}B`, 2.5],
          [`${n}GIFT`, 1],
        ]),
      ],
      [catalog(`${n}CODE`, { sameAs: `${n}A` })],
      [catalog(`${n}GIFT`, { tracked: false })],
      event('placed', '02:00', ([open, kept, returned, cancelled]) => 1 + open + kept + returned + cancelled),
      event('shipped', '03:00', ([, kept, returned]) => kept + returned),
      event('cancelled', '04:00', ([, , , cancelled]) => cancelled),
      event('returned', '05:00', ([, , returned]) => returned),
    ];
    for (const [index, copies] of rounds.entries()) for (const round of copies) batches[round].push(...events[index]);
    for (const part of ['A', 'B']) {
      const total = (unitsOf) =>
        Object.entries(lines).reduce((sum, [sku, units]) => sum + (TAKES[sku][part] ?? 0) * unitsOf(units), 0);
      expected[n + part] = { onHand: 100 - total(([, kept]) => kept), reserved: total(([open]) => 1 + open) };
    }
    for (const sku of ['SET', 'GIFT']) expected[n + sku] = { reserved: 0 };
  }
  expect((await afterBatches({}, batches)).stock).toMatchObject(expected);
});

test("an order's views show its parts and warehouses, and a line that has moved leaves the unmatched list", async () => {
  const stock = [count('A', 5, '01:00'), count('A', 5, '01:00', { warehouse: 'w2' })];
  const placed = order('placed', 'X', '02:00', [['SET', 2]], { warehouse: 'w2' });
  const batches = [stock, [placed], [kit('SET', [['A', 2]])], [order('shipped', 'X', '03:00', [['SET', 1]])]];
  const [view, unmatched] = await afterBatches({}, batches, (sandbox) =>
    sandbox.run(
      Promise.all([
        getOrder(sandbox.connection, 'web', 'X'),
        listOrders(sandbox.connection, { only: 'unmatched', cursor: null, limit: 10 }),
      ]),
    ),
  );
  expect(view).toMatchObject({
    warehouse: 'w2',
    warehouses: ['w2'],
    lines: [
      { sku: 'SET', open: 1, parts: [{ sku: 'A', quantity: 2 }], from: [{ warehouse: 'w2', sku: 'A', quantity: 2 }] },
    ],
  });
  expect(unmatched.orders).toEqual([]);
});
