import fc from 'fast-check';
import { bufferSummary } from '../../client/queries/buffer-summary';
import { allRows } from '../../client/queries/pages';
import { allStock } from '../../client/queries/stock';
import { parseSettings } from '../../domain/settings';
import { BASE_SETTINGS, catalog, count, kit, move, order } from '../support/scenario';
import { openShop } from './shop';

const SETTINGS = {
  channels: { web: {}, amazon: { buffer: { minUnits: 5 } }, shop: { warehouses: ['w2'] } },
  buffer: { ...BASE_SETTINGS.buffer, minUnits: 1 },
};

let shop;
afterEach(() => shop.sandbox.close());

test('each state lists its SKUs, by warehouse and by channel, and a SKU leaves it when its cause ends', async () => {
  shop = await openShop(SETTINGS);
  await shop.send(
    catalog('LOW', { lowStock: 10 }),
    catalog('WEB-ONLY', { channels: ['web'] }),
    kit('KIT', [['OUT', 1]]),
  );
  const counts = { PLENTY: 50, OUT: 0, LOW: 8, FEW: 3, LAST: 1, SHORT: 9, NEGATIVE: 0, 'WEB-ONLY': 20 };
  await shop.send(...Object.entries(counts).map(([sku, units]) => count(sku, units, '08:00')));
  await shop.send(count('PLENTY', 7.5, '08:00', { warehouse: 'w2' }), count('OUT', 0, '08:00', { warehouse: 'w2' }));
  await shop.send(
    order('placed', 'o1', '09:00', [
      ['SHORT', 8],
      ['TYPO', 2],
    ]),
  );
  await shop.send(move('m1', 'SHORT', -6, '10:00', { reason: 'damaged' }), move('m2', 'NEGATIVE', -2, '10:00'));

  const lists = async (filter) => {
    const { counts } = await shop.stock(filter);
    const found = {};
    for (const only of Object.keys(counts)) {
      const { stock, total } = await shop.stock({ ...filter, only });
      expect([total, counts[only]]).toEqual([stock.length, stock.length]);
      expect(stock.filter(({ states }) => !states.includes(only))).toEqual([]);
      if (total > 0) found[only] = stock.map(({ sku }) => sku).join(' ');
    }
    return found;
  };
  expect(await lists({})).toEqual({
    out: 'KIT NEGATIVE OUT SHORT TYPO',
    low: 'LOW',
    negative: 'NEGATIVE',
    oversold: 'SHORT',
    hidden: 'FEW LAST',
    unmatched: 'TYPO',
  });
  expect((await lists({ channel: 'WEB' })).hidden).toBe('LAST');
  expect((await lists({ channel: 'shop' })).out).toBe('FEW KIT LAST LOW NEGATIVE OUT SHORT');
  expect(await lists({ warehouse: 'w2' })).toEqual({ out: 'OUT' });
  expect((await shop.stock({ warehouse: 'w2', sort: 'onHand', order: 'descending' })).stock).toMatchObject([
    { sku: 'PLENTY', onHand: 7.5, available: { web: 56, amazon: 52, shop: 6 }, buffered: { amazon: 5 } },
    { sku: 'OUT', onHand: 0 },
  ]);
  expect((await shop.stock({ only: 'oversold' })).stock).toMatchObject([{ short: 5 }]);
  await expect(shop.stock({ channel: 'ebay' })).rejects.toMatchObject({ code: 'not_found' });

  const summary = (settings) => shop.sandbox.run(bufferSummary(shop.sandbox.connection, parseSettings(settings)));
  expect((await summary(SETTINGS)).sentences).toEqual([
    'On amazon, the buffer hides 2 of 4 stocked SKUs (50%), and keeps back 14 units in all.',
    'On web, the buffer hides 1 of 5 stocked SKUs (20%), and keeps back 5 units in all.',
    expect.stringContaining('put "buffer: { lastUnitsChannel: web }" in the settings'),
  ]);

  const advised = { ...SETTINGS, buffer: { ...SETTINGS.buffer, lastUnitsChannel: 'web' } };
  await shop.sandbox.apply(advised);
  await shop.send(move('m3', 'SHORT', 20, '11:00'));
  expect([await shop.skus({ only: 'oversold' }), await shop.skus({ only: 'hidden', channel: 'web' })]).toEqual([
    [],
    [],
  ]);
  expect((await summary(advised)).sentences.at(-1)).toContain('are sold on web');
});

test("every sort and filter pages through just the ledger's own figures, as they change", async () => {
  shop = await openShop(SETTINGS);
  const anyCount = fc.tuple(fc.nat(59), fc.constantFrom('w1', 'w2', 'w3'), fc.nat(7), fc.nat(2));
  for (const round of [1, 2]) {
    const drawn = fc.sample(anyCount, { seed: round, numRuns: 90 });
    await shop.send(...drawn.map(([sku, warehouse, units]) => count(`S${sku}`, units, `0${round}:00`, { warehouse })));
    const sales = drawn.filter(([, , , sold]) => sold > 0).slice(0, 20);
    await shop.send(
      ...sales.map(([sku, , , sold], id) => order('placed', `${round}-${id}`, '09:00', [[`S${sku}`, sold]])),
    );
    const ledger = await shop.sandbox.run(allRows(allStock(shop.sandbox.connection)));

    for (const warehouse of [undefined, 'w2']) {
      const figures = ledger.flatMap((stock) => {
        const own = warehouse ? stock.positions.find((position) => position.warehouse === warehouse) : stock;
        return own ? { sku: stock.sku, onHand: own.onHand, reserved: own.reserved, free: own.free } : [];
      });
      for (const [sort, order, only, q] of [
        ['sku', 'descending'],
        ['onHand', 'ascending', undefined, 's1'],
        ['reserved', 'descending'],
        ['free', 'ascending', 'out'],
      ]) {
        const expected = figures
          .filter(({ sku, free }) => (!only || free <= 0) && (!q || sku.startsWith('S1')))
          .sort((a, b) => (sort === 'sku' ? 0 : a[sort] - b[sort]) || (a.sku < b.sku ? -1 : 1));
        const seen = [];
        let after = null;
        do {
          const page = await shop.stock({ warehouse, sort, order, only, q, after, limit: 4 });
          seen.push(...page.stock);
          after = page.next;
        } while (after !== null);
        expect(expected.length).toBeGreaterThan(0);
        expect(seen).toMatchObject(order === 'descending' ? expected.reverse() : expected);
      }
    }
  }
  const { next } = await shop.stock({ limit: 1 });
  for (const after of [next, 'nonsense']) {
    await expect(shop.stock({ sort: 'free', after })).rejects.toMatchObject({ code: 'usage' });
  }
});
