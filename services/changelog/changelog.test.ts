import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { historyOf, seriesOf } from '../../client/queries/history';
import { allStockThen, stockThen } from '../../client/queries/stock';
import { VirtualClock } from '../../runtime/time/virtual-clock';
import { REASONS } from '../../schemas/topics/entry-reasons';
import { all, changelog, entry, PARTITION, restocks, written } from '../../test/support/changelog-rig';

/** Shares no code with the service. */
function levelOf(entries) {
  const sum = (...types) => entries.reduce((total, e) => total + (types.includes(e.type) ? e.quantity : 0), 0);
  return {
    onHand: sum('RESTOCK', 'RETURN', 'ADJUST') - sum('FULFILL'),
    reserved: sum('RESERVE') - sum('RELEASE', 'FULFILL'),
  };
}

test('every answer is what the entries add up to, however they were batched', async () => {
  const anyEntry = fc.record({
    sku: fc.constantFrom('A', 'A', 'A', '__proto__', '0077'),
    warehouse: fc.constantFrom('w1', 'w2'),
    channel: fc.constantFrom(null, 'web'),
    type: fc.constantFrom('RESTOCK', 'RETURN', 'ADJUST', 'RESERVE', 'RELEASE', 'FULFILL', 'NOTE'),
    quantity: fc.integer({ min: -9, max: 99 }),
    reason: fc.constantFrom(null, null, null, 'damaged', 'ż'.repeat(2500)),
    late: fc.nat(300),
  });
  const batches = fc.array(fc.array(anyEntry, { maxLength: 400, size: 'max' }), { minLength: 2, maxLength: 6 });
  const check = async (batches, time, limit) => {
    const rig = await changelog();
    const booked = [];
    for (const [index, batch] of batches.entries()) {
      const start = booked.length;
      for (const { late, ...own } of batch) {
        booked.push(entry({ ...own, bookedAt: booked.length, occurredAt: booked.length - late }));
      }
      await rig.read(booked.slice(start));
      if (index % 2) await written(rig);
    }

    const ofA = booked.filter(({ sku }) => sku === 'A');
    const expected = ofA.map((e, i) => [i + 1, e.type, e.quantity, e.reason, levelOf(ofA.slice(0, i + 1))]);
    for (const order of ['oldest', 'newest']) {
      const seen = [];
      for (let after = null; ; ) {
        const page = await historyOf(rig, 'A', { order, after, limit });
        seen.push(
          ...page.entries.map((e) => [
            e.number,
            e.type,
            e.quantity,
            e.reason,
            { onHand: e.onHand, reserved: e.reserved },
          ]),
        );
        after = page.next;
        if (after === null) break;
      }
      expect(seen).toEqual(order === 'oldest' ? expected : expected.toReversed());
    }

    for (const by of ['occurredAt', 'bookedAt']) {
      const past = booked.filter((e) => e[by] <= time);
      const stock = await all(allStockThen(rig, { by, time }));
      expect(stock.map(({ sku }) => sku)).toEqual([...new Set(past.map(({ sku }) => sku))].sort());
      for (const then of stock) {
        const own = past.filter(({ sku }) => sku === then.sku);
        expect(then).toMatchObject(levelOf(own));
        expect(await stockThen(rig, then.sku, { by, time })).toEqual(then);
        for (const at of then.positions) {
          expect(at).toMatchObject(
            levelOf(own.filter((e) => e.warehouse === at.warehouse && e.channel === at.channel)),
          );
        }
      }
    }
  };
  await fc.assert(fc.asyncProperty(batches, fc.nat(1200), fc.integer({ min: 30, max: 600 }), check), {
    seed: 1,
    numRuns: 12,
  });
});

test('a chart has true points, few enough, from the level before its range to the last one in it', async () => {
  const rig = await changelog();
  await rig.read(restocks(20_000, (i) => ({ bookedAt: i - (i % 2) })));
  const chart = async (options) =>
    (await seriesOf(rig, 'A', options)).points.map(({ bookedAt, onHand }) => [Date.parse(bookedAt), onHand]);

  expect(await chart({ from: 511, to: 515 })).toEqual([
    [510, 512],
    [512, 514],
    [514, 516],
  ]);
  const whole = await chart({ points: 40 });
  expect([whole.length, whole[0], whole.at(-1)]).toEqual([40, [0, 2], [19_998, 20_000]]);
  expect(whole.filter(([time, onHand]) => onHand !== time + 2)).toEqual([]);
  expect(await chart({ to: -1 })).toEqual([]);
});

test.each([260, 4000])(
  'a chart of %i batches keeps a brief stock-out, and no level that was never true',
  async (count) => {
    const rig = await changelog();
    const changes = { 0: 50, [count / 2]: -50, [count / 2 + 1]: 50 };
    // Each batch goes far below zero and comes back, and some batches lie across two spans.
    const batch = (at) =>
      [-900, changes[at] ?? 0, 900].map((quantity) => entry({ type: 'ADJUST', quantity, bookedAt: at }));
    await rig.read(Array.from({ length: count }, (_, at) => batch(at)).flat());
    await written(rig);

    const { points } = await seriesOf(rig, 'A', { points: 20 });
    expect(points.filter(({ low, high }) => low !== 50 || high !== 50)).toMatchObject([{ low: 0, high: 50 }]);
  },
);

test.each([
  [260, 130],
  [260, 255],
  [12_000, 5000],
  [12_000, 5119],
])('a chart of %i movements that were sent at once keeps the stock-out after %i of them', async (count, out) => {
  const rig = await changelog();
  const changes = { 0: 50, [out]: -50, [out + 1]: 50, [out + 2]: -900, [out + 3]: 900 };
  const movement = (_, at) => {
    const reason = at === out + 3 ? REASONS.inCount : null;
    return entry({ type: 'ADJUST', quantity: changes[at] ?? 0, reference: `m${at}`, reason });
  };
  await rig.read(Array.from({ length: count }, movement));
  await written(rig);

  expect((await seriesOf(rig, 'A', {})).points).toMatchObject([{ onHand: 50, low: 0, high: 50 }]);
});

test('a history between two times goes by when things happened, with signed units', async () => {
  const rig = await changelog();
  await rig.read([...restocks(600), entry({ type: 'FULFILL', quantity: 2, occurredAt: 11, bookedAt: 600 })]);
  const page = async (after) => {
    const { entries, next } = await historyOf(rig, 'A', { from: 10, to: 13, limit: 2, after });
    return [...entries.map((e) => `#${e.number} ${e.onHandChange} ${e.reservedChange}`), next];
  };

  expect(await page(null)).toEqual(['#601 -2 -2', '#13 1 0', 13]);
  expect(await page(13)).toEqual(['#12 1 0', '#11 1 0', null]);
});

test('an export pages past SKUs that did not exist yet', async () => {
  const rig = await changelog();
  await rig.read(restocks(1700, (i) => ({ sku: `S${String(1700 - i).padStart(4, '0')}` })));
  const stock = await all(allStockThen(rig, { by: 'bookedAt', time: 599 }));
  expect(stock.map(({ sku }) => sku)).toEqual(Array.from({ length: 600 }, (_, i) => `S${1101 + i}`));
});

test('when the changelog stays behind, a history says so and a sum is refused', async () => {
  const rig = await changelog();
  await rig.read(restocks(1));
  await rig.book(restocks(1));
  const clock = new VirtualClock(0);
  expect(await clock.run(historyOf({ ...rig, clock }, 'A'))).toMatchObject({ total: 1, behind: true });
  await expect(clock.run(stockThen({ ...rig, clock }, 'A', { by: 'bookedAt', time: 9 }))).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('to offset 1 of 2'),
  });

  const [waited] = await Promise.all([historyOf(rig, 'A'), rig.read()]);
  expect(waited).toMatchObject({ total: 2, behind: false });
});

describe('the file', () => {
  let dir: string;
  let rig: Awaited<ReturnType<typeof changelog>>;
  const file = () => join(dir, 'cache', 'changelog', '0.sqlite');
  const newest = async () => (await historyOf(rig, 'A', { limit: 1 })).entries[0];
  beforeEach(async () => {
    dir = mkdtempSync(join(tmpdir(), 'changelog-'));
    rig = await changelog(dir);
    await rig.read(restocks(3000));
    await written(rig);
  });
  afterEach(() => rmSync(dir, { recursive: true }));

  test('resumes after what it holds, and reads again what was only in memory', async () => {
    const [{ end }] = await rig.log.bounds([PARTITION]);
    await rig.read(restocks(5));
    expect(rig.restart()).toBe(end);
    await rig.read();
    expect(await newest()).toMatchObject({ number: 3005, onHand: 3005 });
  });

  test.each([
    ['deleted', 'topic-1', () => rmSync(file())],
    ['overwritten', 'topic-1', () => writeFileSync(file(), 'not a database')],
    ['of another topic', 'topic-2', () => {}],
  ])('is rebuilt if it is %s', async (_, topicId, harm) => {
    expect(rig.restart(topicId, harm)).toBe(0);
    await rig.read();
    expect(await newest()).toMatchObject({ number: 3000, onHand: 3000 });
  });

  test('is rebuilt if it is damaged while in use, though no new entry comes', async () => {
    await rig.read(restocks(5000, () => ({ reason: 'x'.repeat(1000) })));
    await written(rig);
    rig.restart();
    const descriptor = openSync(file(), 'r+');
    writeSync(descriptor, Buffer.alloc(statSync(file()).size - 4096, 0xff), 0, undefined, 4096);
    closeSync(descriptor);
    await historyOf(rig, 'A', { order: 'oldest', limit: 1000 });
    expect(await historyOf(rig, 'A', { order: 'oldest' })).toMatchObject({ total: 8000, behind: false });
  });

  test('a question at any moment of a large write sees each entry once', async () => {
    await rig.book(restocks(20_000, (i) => ({ sku: i % 4 ? `${i % 2 ? 0 : 'Z'}${i}` : 'A', occurredAt: -1 })));
    let done = false;
    const reading = rig.read().finally(() => (done = true));
    const answers = [];
    while (!done) {
      await nextTurn();
      const { entries, total } = await historyOf(rig, 'A', { limit: 1 });
      answers.push(`${total} ${entries[0].onHand}`);
    }
    await reading;
    expect(answers.length).toBeGreaterThan(10);
    expect(new Set(answers)).toEqual(new Set(['8000 8000']));
  });
});
