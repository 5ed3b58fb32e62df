import { ago, count, holdSnapshot, startGateway } from '../gateway/rig';
import { eventually } from '../support/eventually';
import { at, expectSound, hasFocus, inView, press, SIZES, shows, sign, tabTo, useBrowser, visit } from './browser';

const { open } = useBrowser();
const CHANNELS = { web: {}, amazon: { warehouses: ['w1'] } };
const MARKUP = '<img src=x onerror=alert(1)>';

let api;
let deployment;
let running;
let send;

const movement = (sku, eventId, delta, occurredAt = ago(0)) => ({
  topic: 'stock.increments',
  value: { sku, warehouse: 'w1', eventId, delta, occurredAt },
});
const button = (page, name) => page.getByRole('button', { name, exact: true });
const onHand = async (sku) => (await api.get('/v1/stock', { sku })).body.onHand;
const actionsOn = async (text) => (await api.get('/v1/actions', { text })).body.actions;
const scrolled = (page) => page.evaluate('Math.round(scrollY)');

beforeAll(async () => {
  ({ api, deployment, running, send } = await startGateway({ settings: { channels: CHANNELS }, partitions: 1 }));
  const own = SIZES.flatMap((size) => [count(`MUG-${size}`, 10), count(`FILE-${size}`, 10)]);
  await send(
    ...own,
    count('TEA', 6),
    count('FAR', 80, { warehouse: 'w9' }),
    count('LATE', 5, { countedAt: ago(9000) }),
  );
  for (const size of SIZES) await holdSnapshot(send, `held-${size}`, size);
});
afterAll(() => deployment?.close());

describe.each(SIZES)('on a %s', (size) => {
  const sku = `MUG-${size}`;

  test('a SKU is counted and adjusted by keyboard, and an adjustment whose answer was lost counts once', async () => {
    const page = await open(api.url, at('sku', { sku }), size);
    await shows(page.locator('.tiles'), 'On hand 10');
    await press(button(page, 'Count'));
    await page.keyboard.type('12');
    await expectSound(page);
    await sign(page, 'stock desk', MARKUP);
    await shows(page.getByRole('status'), `${sku} in w1: on hand went from 10 to 12.`);
    expect(await hasFocus(button(page, 'Count'))).toBe(true);

    await page.route('**/v1/stock/adjust', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(button(page, 'Adjust'));
    await page.keyboard.type('2');
    await page.getByLabel('Reason').fill('broken');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('alert'), 'Adjust failed: the gateway does not answer.');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('status'), 'on hand stays at 10.');
    await shows(page.getByRole('region', { name: 'Movements' }), /broken.* −2 to 10 .*<img src=x.* \+2 to 12/);
    expect(await actionsOn(sku)).toMatchObject([
      { action: 'adjust', by: 'stock desk', reason: 'broken' },
      { action: 'count', by: 'stock desk', reason: MARKUP },
    ]);
    await expectSound(page);
  });

  test('a code is mapped and a kit is made, and a refusal keeps what was typed', async () => {
    const page = await open(api.url, at('sku', { sku: `AMZ-${size}` }), size);
    await press(button(page, 'Map to a SKU'));
    await page.keyboard.type('TEE');
    await sign(page, 'stock desk', 'its code on Amazon');
    await shows(page.getByRole('dialog').getByRole('alert'), 'there is no SKU "TEE"');
    const kept = ['Your name', 'Reason'].map((label) => page.getByLabel(label).inputValue());
    expect(await Promise.all(kept)).toEqual(['stock desk', 'its code on Amazon']);
    await page.getByLabel('It is another name for').fill('TEA');
    await press(button(page, 'Map'));
    await shows(page.locator('main'), 'It is another name for TEA');

    await visit(page, at('sku', { sku: `SET-${size}` }));
    await press(button(page, 'Make a kit'));
    await page.keyboard.type(sku);
    await press(button(page, 'Add a part'));
    await page.getByLabel('Part 2', { exact: true }).fill('TEA');
    await page.getByLabel('Quantity of part 2').fill('2');
    await expectSound(page);
    await sign(page, 'stock desk', 'a gift set');
    await shows(page.locator('main'), new RegExp(`a kit of 1 × ${sku}, 2 × TEA.* the limit 3 .*On sale 3`));
  });

  test('Approve has its reason and buttons in view, keeps them when it fails, and is sent once for a double click', async () => {
    const page = await open(api.url, at('snapshot', { snapshotId: `held-${size}` }), size);
    const approve = button(page, `Approve held-${size}`);
    await approve.waitFor();
    expect([await inView(approve), await inView(page.locator('td.cell-prose'))]).toEqual([true, true]);
    let calls = 0;
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    await page.route('**/v1/snapshots/approve', (route) =>
      ++calls === 1 ? route.abort() : released.then(() => route.continue()),
    );
    await approve.dblclick();
    await sign(page, 'stock desk', 'the site has closed');
    await shows(page.getByRole('alert'), 'Approve failed');
    const parts = [page.getByLabel('Reason'), page.getByRole('alert'), button(page, 'Approve'), button(page, 'Cancel')];
    expect(await Promise.all(parts.map(inView))).toEqual([true, true, true, true]);
    await expectSound(page);
    await button(page, 'Approve').dblclick();
    await page.getByLabel('Reason').press('Enter');
    release();
    await shows(page.locator('main'), 'stock desk: the site has closed');
    expect([calls, await page.getByRole('dialog').count()]).toEqual([2, 0]);
  });

  test('a file is previewed, sent over an objection, and undone', async () => {
    const page = await open(api.url, 'upload', size);
    const content = `sku,warehouse,quantity\nFILE-${size},w1,3\nFILE-${size},W9,1\nBAD,w1,${MARKUP}\n`;
    await page.getByLabel('File', { exact: true }).setInputFiles(deployment.file(`${size}.csv`, content));
    await press(button(page, 'Preview'));
    await shows(
      page.locator('main'),
      /looks like "w9"; spell it so, or choose “Send it anyway”.*down, by 7 units.*Line 4/,
    );
    await expectSound(page);
    expect(await onHand(`FILE-${size}`)).toBe(10);
    await press(button(page, 'Send'));
    await page.getByLabel('Send it anyway').check();
    await sign(page, 'stock desk', 'the Monday count');
    await eventually(async () => expect(await onHand(`FILE-${size}`)).toBe(4));
    await press(button(page, 'Undo'));
    await sign(page, 'stock desk', 'the wrong file');
    await shows(page.locator('main'), 'The undo has begun');
    await eventually(async () => expect(await onHand(`FILE-${size}`)).toBe(10));
  });

  test('focus and scroll stay under traffic, on Next page and on Back', async () => {
    const page = await open(api.url, 'stock', size);
    const link = page.getByRole('link', { name: 'desktop-20', exact: true });
    await page.getByRole('link', { name: 'desktop-19', exact: true }).focus();
    await tabTo(link);
    const top = await scrolled(page);
    expect(top).toBeGreaterThan(0);
    const units = size === 'phone' ? 777 : 555;
    await send(count('desktop-20', units, { warehouse: 'desktop', countedAt: ago(0) }));
    await shows(page.locator('tbody'), String(units));
    expect([await hasFocus(link), await scrolled(page)]).toEqual([true, top]);

    await page.keyboard.press('Enter');
    await shows(page.locator('h1'), 'desktop-20');
    expect(await scrolled(page)).toBe(0);
    await page.goBack();
    await eventually(async () => expect([await hasFocus(link), await scrolled(page)]).toEqual([true, top]), 10_000);

    const next = page.getByRole('link', { name: 'Next page' });
    await next.focus();
    await page.keyboard.press('Enter');
    await shows(page.locator('tbody'), 'phone-9');
    expect([await hasFocus(next), await inView(next)]).toEqual([true, true]);
    await expectSound(page);
  });

  test('a SKU shows stock that does not serve a channel, and when a movement happened', async () => {
    const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000);
    await send(movement('LATE', 'delivery', 24, twoDaysAgo.toISOString()));
    const page = await open(api.url, at('sku', { sku: 'FAR' }), size);
    await shows(page.locator('.channels'), /amazon .*Elsewhere in w9, which does not serve this channel 80 On hand/);
    await expectSound(page);
    await visit(page, at('sku', { sku: 'LATE' }));
    const date = twoDaysAgo.toLocaleDateString('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });
    await shows(
      page.getByRole('region', { name: 'Movements' }),
      new RegExp(`${date}, \\S+ booked \\d\\d:.* \\+24 to 29`),
    );
  });
});

test('a table that is wider than its screen stays scrolled sideways under traffic', async () => {
  const page = await open(api.url, 'stock');
  await page.setViewportSize({ width: 740, height: 360 });
  const table = page.getByRole('region', { name: 'Stock' });
  const left = () => table.evaluate((element) => element.scrollLeft);
  await table.evaluate((element) => element.scrollTo(20, 0));
  await send(count('FAR', 333, { countedAt: ago(0) }));
  await shows(page.locator('tbody'), 'FAR 413');
  expect(await left()).toBe(20);
});

test('the chart dips to a brief stock-out among 260 movements', async () => {
  await send(count('BUSY', 50));
  const deltas = Array.from({ length: 260 }, (_, index) => ({ 130: -50, 131: 50 })[index] ?? (index % 2 ? -1 : 1));
  const movements = deltas.map((delta, index) => movement('BUSY', `m${index}`, delta));
  // What is booked together takes effect together, so the stock-out needs a commit of its own.
  for (const size of [33, 33, 32, 32, 1, 1, 32, 32, 32, 32]) await send(...movements.splice(0, size));
  for (const size of SIZES) {
    const page = await open(api.url, '', size);
    // So few points that the stock-out is none of them.
    await page.route('**/v1/series?*', (route) => route.continue({ url: `${route.request().url()}&points=2` }));
    await visit(page, at('sku', { sku: 'BUSY' }));
    await page.getByRole('img', { name: 'Lowest 0, highest 51' }).waitFor();
    // The lowest fifth of the plot, above the line of reserved units at 0, is blank unless the dip is drawn.
    const inked = await page.locator('.chart canvas').evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext('2d').getImageData(0, canvas.height * 0.75, canvas.width, 1);
      return data.some((red, at) => at % 4 === 0 && data[at + 1] - red > 50);
    });
    expect(inked).toBe(true);
    await expectSound(page);
  }
});

test('the overview goes on after the channels change five times', async () => {
  const pages = await Promise.all(SIZES.map((size) => open(api.url, '', size)));
  for (let change = 1; change <= 5; change++) {
    await deployment.apply({
      channels: {
        ...CHANNELS,
        ...Object.fromEntries(Array.from({ length: change }, (_, index) => [`shop${index + 1}`, {}])),
      },
    });
    for (const page of pages) await page.getByLabel('Channel', { exact: true }).selectOption(`shop${change}`);
  }
  let units = 100;
  for (const page of pages) {
    await eventually(async () => {
      await send(count('AFTER', ++units, { countedAt: ago(0) }));
      expect(await page.locator('.card', { hasText: 'Live availability' }).innerText()).toContain('AFTER');
    });
    await send(count(`NEW-${units}`, 1));
    const { skus } = (await api.get('/v1/health')).body.stock;
    await shows(page.locator('.hub'), ` ${skus} SKUs`);
    await expectSound(page);
  }
});

test('a frozen gateway is called out of date while its calls still wait, and the figures stay', async () => {
  const pages = await Promise.all(SIZES.map((size) => open(api.url, at('sku', { sku: 'TEA' }), size)));
  for (const page of pages) await shows(page.locator('.tiles'), 'On hand 6');
  running.child.kill('SIGSTOP');
  try {
    // A call gives up after 30 s, so a warning that waited for that would come too late.
    for (const page of pages) await page.getByText('This is out of date').waitFor({ timeout: 15_000 });
    for (const page of pages) expect(await inView(page.getByText('This is out of date'))).toBe(true);
    await shows(pages[0].locator('.tiles'), 'On hand 6');
    for (const page of pages) await expectSound(page);
  } finally {
    running.child.kill('SIGCONT');
  }
  for (const page of pages) await page.getByText('This is out of date').waitFor({ state: 'detached' });
});
