import fc from 'fast-check';
import { stockReport } from '../../../client/reports/stock';
import { changelog, entry, restocks, written } from '../../../test/support/changelog-rig';

const scope = (from, to, closeAfterMs = null, more = {}) => ({
  period: { from, to, closeAfterMs },
  ...{ prefix: '', warehouse: null, ...more },
});
const SIGNS = { RESTOCK: 1, RETURN: 1, ADJUST: 1, FULFILL: -1, RESERVE: 0 };

test('any period opens and closes at the sum of its entries, and one that is final stays as it is', async () => {
  const anyEntry = fc.record({
    sku: fc.constantFrom('A', 'A', 'A', 'B'),
    warehouse: fc.constantFrom('w1', '__proto__'),
    channel: fc.constantFrom(null, 'web'),
    type: fc.constantFrom(...Object.keys(SIGNS)),
    cause: fc.constantFrom('count', 'increment'),
    thousandths: fc.integer({ min: -900, max: 9000 }),
    late: fc.oneof(fc.constant(0), fc.nat(400)),
    // A clock that is wrong for a moment.
    skew: fc.oneof(
      { weight: 200, arbitrary: fc.constant(0) },
      { weight: 1, arbitrary: fc.integer({ min: -500, max: 500 }) },
    ),
  });
  const check = async (drawn, from, length, closeAfter) => {
    const entries = drawn.map(({ late, skew, ...own }, at) =>
      entry({ ...own, quantity: own.thousandths / 1000, bookedAt: at + skew, occurredAt: at + skew - late }),
    );
    const to = from + length;
    const before = (time, { sku, warehouse }) =>
      entries
        .filter((e) => e.sku === sku && e.warehouse === warehouse && e.occurredAt < time)
        .filter((e) => closeAfter === null || e.bookedAt < time + closeAfter)
        .reduce((sum, e) => sum + SIGNS[e.type] * e.thousandths, 0) / 1000;
    const closedBy = entries.findLastIndex((e) => closeAfter === null || e.bookedAt < to + closeAfter) + 1;
    const rig = await changelog();
    await rig.read(entries.slice(0, closedBy));
    const filed = await stockReport(rig, scope(from, to, closeAfter), 9);
    await rig.read(entries.slice(closedBy));

    expect(await stockReport(rig, scope(from, to, closeAfter), 9)).toEqual(filed);
    for (const sku of ['A', 'B']) {
      for (const warehouse of ['w1', '__proto__']) {
        const row = filed.rows.find((each) => each.sku === sku && each.warehouse === warehouse);
        const { sku: _, warehouse: __, closing = 0, ...rest } = row ?? {};
        const added = Object.values<number>(rest).reduce((sum, units) => sum + Math.round(units * 1000), 0) / 1000;
        const expected = [from, to, to].map((time) => before(time, { sku, warehouse }));
        expect([rest.opening ?? 0, closing, added]).toEqual(expected);
      }
    }
  };
  const drawn = fc.array(anyEntry, { minLength: 500, maxLength: 1000 });
  const closeAfter = fc.option(fc.nat(200), { freq: 2 });
  await fc.assert(fc.asyncProperty(drawn, fc.nat(700), fc.integer({ min: 1, max: 400 }), closeAfter, check), {
    seed: 1,
    numRuns: 25,
    endOnFailure: true,
  });
});

test('an opening count is known as one however long ago it was, and though a wrong one was undone much later', async () => {
  const rig = await changelog();
  const count = (quantity, occurredAt, more = {}) =>
    entry({ type: 'ADJUST', cause: 'count', quantity, occurredAt, bookedAt: 900, ...more });
  const undo = { cause: 'repair', reason: 'typo (undid the count of 900 in the snapshot s)' };
  await rig.read([count(900, 1), ...restocks(600), count(-900, 1, undo), count(40, 700), count(3, 800)]);
  const counts = async (from, to) => {
    const { total } = await stockReport(rig, scope(from, to), 1);
    return [total.openingCounts, total.countedOver, total.countedShort];
  };

  expect([await counts(0, 650), await counts(650, 750), await counts(750, 850)]).toEqual([
    [0, 0, 0],
    [40, 0, 0],
    [0, 3, 0],
  ]);
});

test('a report of many pages totals every SKU once, and can be narrowed', async () => {
  const rig = await changelog();
  await rig.read(restocks(9000, (i) => ({ sku: `S${i}`, warehouse: `w${i % 2}` })));
  await written(rig);
  const report = async (more) => {
    const { count, rows, total } = await stockReport(rig, scope(1000, 9000, null, more), 2);
    return [count, total.opening, total.received, ...rows.map(({ sku }) => sku)];
  };

  expect(await report({})).toEqual([9000, 1000, 8000, 'S0', 'S1']);
  expect(await report({ prefix: 'S77', warehouse: 'w1' })).toEqual([56, 6, 50, 'S77', 'S7701']);
});
