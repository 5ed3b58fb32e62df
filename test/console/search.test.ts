import { readFileSync } from 'node:fs';
import { ago, count, startGateway } from '../gateway/rig';
import { at, expectSound, press, SIZES, shows, sign, tabTo, useBrowser, visit } from './browser';

const MARKUP = '<img src=x onerror=alert(1)>';
const FORMULA = '=1+1,"x"';

const { open } = useBrowser();
let api;
let deployment;
let send;
const order = (type, orderId, minutesAgo, lines, more = {}) => ({
  topic: 'orders.events',
  value: { type, channel: 'web', orderId, occurredAt: ago(minutesAgo), lines, ...more },
});
const widgets = (quantity) => [{ sku: 'WIDGET-XL-98431', quantity }];

beforeAll(async () => {
  const settings = { channels: { web: {} }, buffer: {} };
  ({ api, deployment, send } = await startGateway({ settings, partitions: 2 }));
  await send(
    ...Array.from({ length: 60 }, (_, index) => count(`BOLT-${100 + index}`, 50 + index)),
    ...[count('WIDGET-XL-98431', 40), count(FORMULA, 1), count('GONE', 0), count('GONE', 0, { warehouse: MARKUP })],
    { topic: 'catalog.skus', value: { sku: FORMULA, name: `Crème ${MARKUP}` } },
  );
  await send(
    order('placed', 'o-1', 50, widgets(10), { orderNumber: '#98431-A' }),
    order('placed', MARKUP, 45, [{ sku: 'GONE', quantity: 1 }]),
  );
  await send(order('shipped', 'o-1', 40, widgets(4), { reference: MARKUP }), order('cancelled', 'o-1', 30, widgets(1)));
  await send(order('returned', 'o-1', 20, widgets(1)));
});
afterAll(() => deployment?.close());

test('the command and the API find, list and export the same, as text', async () => {
  const cli = async (...args) => (await deployment.cli(args)).stdout;
  expect(await cli('search', '98431')).toMatch(/WIDGET-XL-98431.*web\/o-1 +#98431-A .*5 reserved, 3 shipped/s);
  expect(JSON.parse(await cli('orders', '--rejected', '--json'))).toMatchObject([{ orderId: MARKUP }]);
  expect(JSON.parse(await cli('orders', '--search', 'IMG', '--json'))).toMatchObject([{ status: 'closed' }]);
  expect(await cli('orders', '--search', 'IMG', '--state', 'shipped')).toBe('No order fits.\n');
  expect(await cli('status')).toMatch(/On web, the buffer hides 1 of 62 stocked SKUs.*lastUnitsChannel: web/s);
  const csv = await cli('list', '--only', 'hidden', '--csv');
  expect(csv.split('\n')).toEqual([
    '\ufeffsku,name,type,warehouse,on_hand,reserved,free,incoming,states,available_web,buffered_web',
    `"'=1+1,""x""","Crème ${MARKUP}","stock",,1,0,1,0,"hidden",0,1`,
    '',
  ]);
  expect((await api.get('/v1/search/stock.csv', { only: 'hidden' })).body).toBe(csv.slice(1));
  for (const query of [{ sort: 'sku; --' }, { after: 'x' }, { q: 'x'.repeat(201) }]) {
    expect((await api.get('/v1/search/stock', query)).status).toBe(400);
  }
});

describe.each(SIZES)('on a %s', (size) => {
  test('an order is found by keyboard, and shows what has become of each unit', async () => {
    const page = await open(api.url, 'orders', size);
    await page.getByLabel('State').selectOption('rejected');
    await shows(page.locator('tbody'), /^<img .* web closed 1 rejected [^#]*$/);
    await tabTo(page.getByRole('combobox', { name: 'Search' }));
    await page.keyboard.type('98431');
    await shows(page.getByRole('listbox'), /^WIDGET-XL-98431 SKU.* o-1 Order on web · #98431-A · open$/);
    await expectSound(page);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('region', { name: 'Lines' }), '5 reserved 3 shipped 1 returned 1 cancelled w1');
    await shows(page.getByRole('region', { name: 'Events' }), /placed .* shipped .*<img .* cancelled .* returned/);
    await expectSound(page);
  });

  test('stock is filtered, sorted, exported and counted, and says what the buffer hides', async () => {
    const page = await open(api.url, 'stock', size);
    await shows(page.locator('.note'), /buffer hides 1 of 62 stocked SKUs.*lastUnitsChannel: web/);
    await press(page.getByRole('link', { name: 'Hidden by the buffer 1' }));
    await shows(page.locator('tbody'), /^=1\+1,"x" Crème <img [^B]*$/);
    await expectSound(page);
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    expect(readFileSync(await download.path(), 'utf8').split('\n')).toHaveLength(3);

    await visit(page, at('stock', { warehouse: MARKUP }));
    await shows(page.locator('tbody'), /^GONE out [^B]*$/);
    await page.getByLabel('Warehouse').selectOption('');
    await page.getByLabel('Sort by').selectOption('onHand descending');
    await page.getByLabel('SKU or name').fill('olt 15');
    await shows(page.locator('tbody'), /^BOLT-159 .* BOLT-150 .* BOLT-115 /);
    const units = 200 + SIZES.indexOf(size);
    await press(page.getByRole('button', { name: 'Count BOLT-159' }));
    await page.getByRole('dialog').getByRole('spinbutton').fill(String(units));
    await sign(page, 'stock desk', 'recount');
    await shows(page.locator('tbody'), `BOLT-159 ${units}`);
  });
});
