import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { ago, count, startGateway } from '../gateway/rig';
import { at, expectSound, hasFocus, press, SIZES, shows, tabTo, useBrowser } from './browser';

const FORMULA = '=HYPERLINK("x"),<img src=x onerror=alert(1)>';
const { open } = useBrowser();

let api;
let deployment;

const increment = (eventId, delta, occurredAt) => ({
  topic: 'stock.increments',
  value: { eventId, sku: FORMULA, warehouse: 'w1', delta, occurredAt },
});
const order = (type, orderId, quantity) => ({
  topic: 'orders.events',
  value: { type, channel: 'web', orderId, occurredAt: ago(1), lines: [{ sku: 'MUG', quantity }] },
});

beforeAll(async () => {
  let send;
  ({ api, deployment, send } = await startGateway({ settings: { timeZone: 'Asia/Tokyo' }, partitions: 2 }));
  await send(count(FORMULA, 10, { countedAt: '2025-02-10T00:00Z' }), count('MUG', 4));
  // In Tokyo these are the first and the last hour of March, and the first of April.
  await send(
    increment('a', 2.5, '2025-02-28T15:30Z'),
    increment('b', -1, '2025-03-31T14:30Z'),
    increment('c', 7, '2025-03-31T15:30Z'),
  );
  await send(order('placed', 'first', 4), order('shipped', 'first', 4));
  await send(order('placed', FORMULA, 1));
});
afterAll(() => deployment?.close());

test.each(SIZES)('on a %s, a month is chosen and saved by keyboard', async (size) => {
  const page = await open(api.url, 'reports', size);
  await tabTo(page.getByLabel('Period', { exact: true }));
  await page.keyboard.press('ArrowDown');
  await page.getByLabel('First day').fill('2025-03-01');
  await page.getByLabel('Last day').fill('2025-03-31');
  const show = page.getByRole('button', { name: 'Show' });
  await press(show);
  await shows(page.locator('.tiles'), 'Opening stock 10 Movements +1.5 Closing stock 11.5');
  await shows(page.getByRole('region', { name: 'By SKU' }), FORMULA);
  expect(await hasFocus(show)).toBe(true);
  await expectSound(page);

  await press(page.getByRole('link', { name: 'Shrinkage' }));
  await shows(page.getByRole('region', { name: 'By warehouse' }), /Total.*−1.*−1$/);
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    press(page.getByRole('button', { name: 'Save as CSV' })),
  ]);
  expect(saved.suggestedFilename()).toBe('shrinkage 2025-03-01 2025-03-31.csv');
  expect(parse(readFileSync(await saved.path()), { bom: true, columns: true })).toMatchObject([
    { sku: `'${FORMULA}`, adjusted: '-1', counted_short: '0', shrinkage: '-1' },
  ]);
});

test.each(SIZES)('on a %s, she sees why an order was rejected, and what to reorder', async (size) => {
  const page = await open(api.url, at('reports', { report: 'oversold', from: '2025-01-01' }), size);
  await shows(page.getByRole('region', { name: 'Oversold' }), 'MUG had 0 free after the order web/first took 4');
  await shows(page.getByRole('region', { name: 'Oversold' }), `web/${FORMULA}`);
  await expectSound(page);

  await page.getByRole('link', { name: 'Reorder' }).click();
  await page.getByLabel('Period', { exact: true }).selectOption('The last 30 days');
  await page.getByLabel('Days to last').fill('60');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('region', { name: 'To reorder' }).locator('strong'), /^8$/);
  await expectSound(page);
  await page.goBack();
  await shows(page.locator('main'), 'To last 30 days');
  expect(await page.getByLabel('Days to last').inputValue()).toBe('');
});

test('the command and the API give the same report, and refuse the same mistakes', async () => {
  const [csv, table, reversed] = await Promise.all([
    deployment.cli(['report', '--from', '2025-03-01', '--to', '2025-03-31']),
    deployment.cli(['report', '--month', '2025-03', '--table']),
    deployment.cli(['report', '--from', '2025-03-02', '--to', '2025-03-01']),
  ]);
  expect(csv.stdout.slice(1)).toBe((await api.get('/v1/reports/stock.csv', { month: '2025-03' })).body);
  expect(table.stdout).toMatch(/^Warehouse +Opening +Received +Adjusted +Closing\nw1 +10 +2.5 +-1 +11.5$/m);
  expect(reversed).toMatchObject({ code: 2, stderr: expect.stringContaining('the period ends before it starts') });
  for (const query of [{ month: '2025-13' }, { month: '2025-03', from: '2025-03-01' }, { to: '2025-03-01' }])
    expect((await api.get('/v1/reports/stock.csv', query)).status).toBe(400);
  expect((await api.get('/v1/stock', { sku: FORMULA, at: '2025-03-31' })).body.onHand).toBe(11.5);
});
