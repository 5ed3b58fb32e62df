import { type Api, ago, count, startGateway } from '../gateway/rig';
import { at, press, shows, sign, useBrowser, visit } from './browser';

const { open } = useBrowser();
let api: Api;
let deployment;
let send;

beforeAll(async () => {
  ({ api, deployment, send } = await startGateway({ partitions: 1 }));
});
afterAll(() => deployment?.close());

test('a delivery that is due today, and a report that ends now, show their dates', async () => {
  const lines = [{ sku: 'MUG', quantity: 3 }];
  const value = { type: 'expected', deliveryId: 'PO-1', to: 'w1', dueAt: ago(9000), occurredAt: ago(9), lines };
  await send(count('MUG', 9), { topic: 'stock.deliveries', value });
  const page = await open(api.url, at('delivery', { deliveryId: 'PO-1' }));
  await press(page.getByRole('button', { name: 'New date' }));
  const due = page.getByLabel('Due on');
  await due.fill(ago(3000).slice(0, 10));
  expect(await due.evaluate((input: HTMLInputElement) => input.validity.valid)).toBe(false);
  await due.fill(await due.getAttribute('min'));
  await sign(page, 'ann', 'the driver rang');
  await shows(page.locator('.facts'), /Status expected To w1 Due \d+ \w+ \d{4} Last event/);
  await visit(page, 'actions');
  await shows(page.getByRole('table'), /PO-1: due at \d+ \w+ \d{4} the driver rang/);
  await visit(page, at('sku', { sku: 'MUG' }));
  await shows(page.locator('main'), /3 incoming, due \d+ \w+ \d{4} w1/);
  await visit(page, at('reports', { report: 'reorder' }));
  await shows(page.locator('main'), /From \d+ \w+ \d{4}, \d\d:\d\d until \d+ \w+ \d{4}, \d\d:\d\d\./);
});

test('the record of a discard names its letters by their ranges', async () => {
  const value = { eventId: 'e', sku: 'MUG', warehouse: 'w1', delta: 1, occurredAt: ago(1), channel: 'unknown' };
  await send(...Array.from({ length: 6 }, () => ({ topic: 'stock.increments', value })));
  await deployment.cli(['dead-letters', 'discard', '5', '0', '2', '3', '4']);
  const { actions } = (await api.get('/v1/actions', { action: 'discard_letters' })).body;
  expect(actions).toMatchObject([{ detail: expect.stringMatching(/\(id 0, 2-5\)$/) }]);
});

test('a code that no warehouse has reported is unmatched on its own page too, and is in no warehouse', async () => {
  const lines = [{ sku: 'mug', quantity: 2 }];
  await send({
    topic: 'orders.events',
    value: { type: 'placed', channel: 'web', orderId: '1', occurredAt: ago(1), lines },
  });
  const page = await open(api.url, at('sku', { sku: 'mug' }));
  await shows(page.locator('.tiles'), /On hand 0 in no warehouse Reserved 2 .* Free −2 unmatched/);
  await press(page.getByRole('button', { name: 'Count' }));
  await page.getByRole('dialog').locator('[name=place]').selectOption('elsewhere');
  await page.getByLabel('Name of the warehouse').fill('W-1');
  await shows(page.getByRole('dialog'), 'No stock is booked under "W-1" yet. Did you mean "w1"?');
  expect((await deployment.cli(['alerts'])).stdout).toContain('skus map CODE SKU');
});

test('a rejected line says why', async () => {
  await send(count('GONE', 0));
  const lines = [{ sku: 'GONE', quantity: 2 }];
  await send({
    topic: 'orders.events',
    value: { type: 'placed', channel: 'web', orderId: '2', occurredAt: ago(1), lines },
  });
  const why = 'GONE had 0 free, and had never had more';
  await shows((await open(api.url, at('order', { channel: 'web', orderId: '2' }))).locator('main'), why);
  expect((await deployment.cli(['order', 'web/2'])).stdout).toContain(why);
});
