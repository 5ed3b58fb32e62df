import fc from 'fast-check';
import { at, auction, catalog, count, delivery, order } from '../support/scenario';
import { openShop } from './shop';

let shop;
const skus = async (q, limit?) => (await shop.search(q, limit)).skus.map(({ sku }) => sku);
afterEach(() => shop.sandbox.close());

test('anything is found by any part, in any case, with or without accents', async () => {
  shop = await openShop();
  const names = {
    'WIDGET-XL-98431': null,
    'CUP-1': 'Crème Brûlée dish',
    'CUP-2': 'Żółty kubek z Łodzi',
    'CUP-3': 'Große Tasse',
    'CUP-4': '陶瓷杯子 🍵',
    'CUP-5': 'ΚΑΦΈΣ',
  };
  await shop.send(...Object.entries(names).flatMap(([sku, name]) => [catalog(sku, { name }), count(sku, 9, '08:00')]));
  const lot = { lotId: 'Lot-98431', seller: 's', currency: 'EUR', startPrice: 1, endsAt: at('3d 10:00') };
  await shop.send(
    order('placed', 'gid-5550001', '09:00', [['CUP-1', 1]], { orderNumber: '#A98431' }),
    delivery('expected', 'PO-98431', '09:00', [['CUP-2', 5]]),
    auction('listed', '09:00', { ...lot, assets: [{ sku: 'CUP-3', quantity: 1 }] }),
  );

  expect(await shop.search('98431')).toMatchObject({
    skus: [{ sku: 'WIDGET-XL-98431', onHand: 9, available: { web: 9, amazon: 9 } }],
    orders: [{ channel: 'web', orderId: 'gid-5550001', orderNumber: '#A98431', status: 'open' }],
    deliveries: [{ deliveryId: 'PO-98431', incoming: 5 }],
    lots: [{ lotId: 'Lot-98431', status: 'open' }],
    more: [],
    behind: false,
  });
  const expected = {
    xl: 'WIDGET-XL-98431',
    'creme BRULEE': 'CUP-1',
    'dish cup brûl': 'CUP-1',
    'zolty lodz': 'CUP-2',
    grosse: 'CUP-3',
    杯子: 'CUP-4',
    '🍵': 'CUP-4',
    καφες: 'CUP-5',
    ' ＣＵＰ－５ ': 'CUP-5',
  };
  for (const [q, sku] of Object.entries(expected)) expect([q, await skus(q)]).toEqual([q, [sku]]);
  for (const q of ['5550', 'web/gid-5550001', '#a98431']) expect((await shop.search(q)).orders).toHaveLength(1);
  for (const q of ['', ' ', 'dish kubek', 'buyer', 'example.com']) {
    expect(await shop.search(q)).toEqual({ skus: [], orders: [], deliveries: [], lots: [], more: [], behind: false });
  }
  expect(JSON.stringify([await shop.search('5550'), await shop.orders()])).not.toContain('buyer');

  await shop.send(catalog('CUP-1', { name: 'Ramekin' }));
  expect([await skus('creme'), await skus('ramek')]).toEqual([[], ['CUP-1']]);
});

test('a whole SKU comes first, then those that start so, and it says when there are more', async () => {
  shop = await openShop();
  await shop.send(count('MUG', 1, '08:00'));
  await shop.search('mug');
  await shop.send(count('MUG-2', 1, '08:00'), ...['A', 'B', 'C'].map((it) => count(`${it}-MUG`, 1, '08:00')));
  expect(await shop.search('mug', 2)).toMatchObject({ skus: [{ sku: 'MUG' }, { sku: 'MUG-2' }], more: ['skus'] });
  await expect(shop.search('x'.repeat(201))).rejects.toMatchObject({ code: 'usage' });
});

test('a search is text, whatever it would mean to SQL or FTS5, and finds just what a scan of the SKUs does', async () => {
  shop = await openShop();
  const piece = fc.constantFrom(...`a b 0 " ' * % _ ^ : ( ) \\ - ; , { OR NEAR 😀`.split(' '));
  const word = (maxLength) => fc.array(piece, { minLength: 1, maxLength }).map((pieces) => pieces.join(''));
  const all = [...new Set(fc.sample(word(7), { seed: 1, numRuns: 300 }))];
  await shop.send(...all.map((sku) => count(sku, 1, '08:00')));
  let found = 0;
  for (const words of fc.sample(fc.array(word(3), { minLength: 1, maxLength: 2 }), { seed: 2, numRuns: 150 })) {
    const q = words.join(' ');
    const expected = all.filter((sku) => words.every((each) => sku.toLowerCase().includes(each.toLowerCase()))).sort();
    const listed = await shop.skus({ q, limit: 1000 });
    expect([q, (await skus(q, 1000)).sort(), listed.sort()]).toEqual([q, expected, expected]);
    found += expected.length;
  }
  expect(found).toBeGreaterThan(500);
  expect(await skus('a\0b\ud800\u0001')).toEqual(await skus('a b'));
});
