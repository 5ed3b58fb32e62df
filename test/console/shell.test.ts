import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ago, count, holdSnapshot, startGateway, TOKENS } from '../gateway/rig';
import { eventually } from '../support/eventually';
import { at, expectSound, hasFocus, inView, press, SIZES, shows, useBrowser, visit } from './browser';

const SKU = '<script>alert(1)</script>';
const IMAGE = '"><img src=x onerror=alert(2)>';

const { open, complaints } = useBrowser();

describe('with no tokens', () => {
  let api;
  let deployment;
  let send;

  beforeAll(async () => {
    const settings = { channels: { web: {}, amazon: { buffer: { minUnits: 5 } } } };
    ({ api, deployment, send } = await startGateway({ settings, partitions: 2 }));
    const lines = [{ sku: SKU, quantity: 1 }];
    const lot = { lotId: IMAGE, seller: IMAGE, currency: 'EUR', startPrice: 1250, endsAt: ago(-60), assets: lines };
    await holdSnapshot(send, IMAGE, 'w2');
    await send(count(SKU, 10), count(SKU, IMAGE), count('W'.repeat(256), 1));
    await send(
      { topic: 'orders.events', value: { type: 'placed', channel: 'web', orderId: IMAGE, occurredAt: ago(1), lines } },
      {
        topic: 'stock.deliveries',
        value: { type: 'expected', deliveryId: IMAGE, to: 'w1', occurredAt: ago(1), lines },
      },
      { topic: 'auction.events', value: { type: 'listed', occurredAt: ago(1), ...lot } },
    );
  });
  afterAll(() => deployment?.close());

  test('a SKU named like a script tag is found, and shows why a channel has 3 when the shelf has 10', async () => {
    const page = await open(api.url);
    await page.getByRole('combobox', { name: 'Search' }).fill(SKU);
    await page.getByRole('option', { name: SKU }).first().waitFor();
    await page.keyboard.press('Enter');
    await shows(page.locator('h1'), SKU);
    await shows(page.locator('.channels'), /amazon .*On hand w1 10 Reserved −2 Buffer the minimum −5 On sale 3$/);
    await shows(page.locator('.card', { hasText: 'Movements' }), `order web/${IMAGE}`);
    await page.getByRole('img', { name: '10 on hand, 2 reserved' }).waitFor();
  });

  test('the overview has the four figures, the lag, and changes as they happen', async () => {
    const page = await open(api.url);
    await shows(page.locator('.tile'), /Conflict rate 0% on target Aim: under 0.3%.*P99.*Stranded.*Drift/);
    await shows(page.locator('.hub'), 'Ledger 32 SKUs lag 0');
    let quantity = 0;
    await eventually(async () => {
      await send(count('LIVE', ++quantity, { countedAt: ago(0) }));
      expect(await page.locator('.card', { hasText: 'Live availability' }).innerText()).toContain('LIVE');
    });
  });

  test.each(SIZES)('every page shows its data as text, and is sound on a %s', async (size) => {
    const page = await open(api.url, '', size);
    const pages = [
      ['stock', SKU],
      ['', `${IMAGE}: held`],
      [at('sku', { sku: 'W'.repeat(256) }), 'On sale'],
      ['orders', IMAGE],
      [at('order', { channel: 'web', orderId: IMAGE }), SKU],
      ['deliveries', IMAGE],
      [at('delivery', { deliveryId: IMAGE }), SKU],
      ['snapshots', IMAGE],
      [at('snapshot', { snapshotId: IMAGE }), 'Would be zeroed in w2'],
      ['lots', IMAGE],
      [at('lot', { lotId: IMAGE }), 'Audit trail'],
      ['alerts', IMAGE],
      ['dead-letters', SKU],
      ['channels', 'amazon'],
      ['actions', 'Who did what'],
      ['sku?sku=nothing', 'there is no SKU "nothing"'],
    ];
    for (const [hash, text] of pages) {
      await visit(page, hash);
      await shows(page.locator('main'), text);
      await expectSound(page);
    }
  });

  test.each(SIZES)('a section is reached by keyboard on a %s, and its page takes the focus', async (size) => {
    const page = await open(api.url, '', size);
    if (size === 'phone') await press(page.getByRole('button', { name: 'Menu' }));
    await press(page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name: 'Deliveries' }));
    await shows(page.locator('h1'), 'Deliveries');
    expect([await hasFocus(page.locator('main')), await inView(page.locator('h1'))]).toEqual([true, true]);
  });

  test("another site's page can neither read, write nor frame it", async () => {
    const site = createServer((_request, response) => response.setHeader('content-type', 'text/html').end('<p>Hi'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    try {
      const page = await open(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
      const attempt = (path, init) =>
        page.evaluate(`fetch('${api.url}${path}', ${JSON.stringify(init)}).then((r) => r.text(), () => 'blocked')`);
      const write = { method: 'POST', body: JSON.stringify(count('FORGED', 1)) };
      expect(await attempt('/v1/skus', {})).toBe('blocked');
      expect(await attempt('/v1/events', { ...write, mode: 'no-cors' })).toBe('blocked');
      expect(await attempt('/v1/events', { ...write, headers: { 'content-type': 'application/json' } })).toBe(
        'blocked',
      );
      expect(await deployment.values('stock.snapshots')).not.toContainEqual(expect.objectContaining({ sku: 'FORGED' }));
      await page.setContent(`<iframe src="${api.url}/"></iframe>`);
      await eventually(() => expect(complaints).toContainEqual(expect.stringContaining('frame-ancestors')));
      await page.close();
      complaints.length = 0;
    } finally {
      site.close().closeAllConnections();
    }
  });
});

test('with tokens, it asks for each when it is needed, shows times in the time zone, and approves and undoes a snapshot', async () => {
  const { api, deployment, send } = await startGateway({
    variables: TOKENS,
    partitions: 1,
    settings: { timeZone: 'Asia/Kathmandu' },
  });
  try {
    await holdSnapshot(send, 'nightly', 'w1');
    const page = await open(api.url);
    const enter = async (question, token) => {
      await shows(page.getByRole('dialog'), question);
      await page.getByLabel('Token', { exact: true }).fill(token);
      await page.keyboard.press('Enter');
    };
    await enter('STOCKLINE_READ_TOKEN', TOKENS.STOCKLINE_WRITE_TOKEN);
    await enter('That token was refused', TOKENS.STOCKLINE_READ_TOKEN);
    await page.getByRole('link', { name: 'Snapshots', exact: true }).click();
    const startedAt = (await deployment.cli(['snapshots', 'list', '--json'])).stdout.match(/"startedAt": "(.*)"/)[1];
    const inKathmandu = new Date(Date.parse(startedAt) + 345 * 60_000).toISOString().slice(11, 16);
    await shows(page.locator('tbody'), inKathmandu);
    await page.getByRole('button', { name: 'Approve' }).click();
    await shows(page.getByRole('dialog'), 'This sets 29 of the 30 stocked positions in w1 to zero.');
    await page.getByLabel('Your name').fill('stock desk');
    await page.getByLabel('Reason').fill('the site has closed');
    await page.keyboard.press('Enter');
    await enter('STOCKLINE_WRITE_TOKEN', TOKENS.STOCKLINE_WRITE_TOKEN);
    await shows(page.locator('tbody'), /applied .*zeroed 29 positions · .*stock desk: the site has closed/);
    await page.getByRole('button', { name: 'Undo' }).click();
    await page.getByLabel('Your name').fill('stock desk');
    await page.getByLabel('Reason').fill('the wrong site');
    await page.keyboard.press('Enter');
    await shows(page.locator('tbody'), /undone .*stock desk: the wrong site/);
  } finally {
    await deployment.close();
  }
});
