import { type Api, ago, count, holdSnapshot, startGateway } from '../gateway/rig';
import { eventually } from '../support/eventually';
import { at, expectSound, inView, press, SIZES, shows, sign, useBrowser, visit } from './browser';

const IMAGE = '"><img src=x onerror=alert(2)>';
const BUFFER = { minUnits: 0, percent: 0, syncCover: 0 };

const { open } = useBrowser();
let api: Api;
let deployment;
let send;

const event = (topic, value) => ({ topic, value });
const place = (orderId, lines) =>
  event('orders.events', { type: 'placed', channel: 'web', orderId, occurredAt: ago(9), lines });
const move = (eventId, sku, delta, more = {}) =>
  event('stock.increments', { eventId, sku, warehouse: 'w1', delta, occurredAt: ago(5), ...more });
const button = (page, name) => page.getByRole('button', { name, exact: true });
const actions = async (text) => (await api.get('/v1/actions', { text })).body.actions;
const onHand = async (sku) => (await api.get('/v1/stock', { sku })).body.onHand;

const channels = { web: {}, amazon: {} };
async function addChannel(name) {
  channels[name] = {};
  await deployment.apply({ channels, buffer: BUFFER });
}

beforeAll(async () => {
  ({ api, deployment, send } = await startGateway({ partitions: 1 }));
});
afterAll(() => deployment?.close());

describe.each(SIZES)('on a %s', (size) => {
  test('a double click retries one letter once, and leaves the next alone', async () => {
    const [channel, small, large] = [`double-${size}`, `small ${size}`, `large ${size}`];
    await send(move('a', large, 5000, { channel }), move('b', small, 5, { channel }));
    await addChannel(channel);
    const page = await open(api.url, 'dead-letters', size);
    await page
      .getByRole('button', { name: /^Retry letter/ })
      .first()
      .dblclick();
    await expectSound(page);
    await page.getByLabel('Your name').fill('ann');
    await page.getByLabel('Reason').fill(`a double click on a ${size}`);
    await page.getByRole('dialog').getByRole('button', { name: 'Retry' }).dblclick();
    await shows(page.locator('main'), '1 letter, newest first');
    await deployment.settle();
    expect([await onHand(small), await onHand(large), await page.getByRole('dialog').count()]).toEqual([
      5,
      undefined,
      0,
    ]);
    expect(await actions(`a double click on a ${size}`)).toMatchObject([{ by: 'ann', action: 'retry_letters' }]);
    await deployment.cli(['dead-letters', 'discard', '--all']);
  });

  test('60 letters behind 55 are filtered, paged and retried together, by keyboard', async () => {
    const [channel, sku] = [`sixty-${size}`, `sixty ${size}`];
    const letters = (length, name) => Array.from({ length }, (_, id) => move(`${id}`, sku, 1, { channel: name }));
    await send(...letters(60, channel), ...letters(55, IMAGE));
    await addChannel(channel);
    const page = await open(api.url, 'dead-letters', size);
    await shows(page.locator('main'), '115 letters, newest first');
    await expectSound(page);
    await press(page.getByRole('link', { name: channel }));
    await shows(page.locator('main'), /60 letters, newest first.*"eventId":"59".*"eventId":"40"/);
    await page.getByRole('link', { name: 'Next page' }).press('Enter');
    await shows(page.locator('main'), /"eventId":"39".*"eventId":"20"/);
    await button(page, 'Retry 60 letters').press('Enter');
    await sign(page, 'ann', 'added the channel');
    await shows(page.locator('main'), 'No letter of that cause is open');
    await eventually(async () => expect(await onHand(sku)).toBe(60));
    await press(page.getByRole('link', { name: 'Show every cause' }));
    await press(button(page, 'Discard 55 letters'));
    await sign(page, 'ann', 'no such channel');
    await shows(page.locator('main'), 'No dead letters');
  });

  test('a letter for one bad line of 70 shows that line, and that the others were booked', async () => {
    const lines = Array.from({ length: 70 }, (_, index) => ({
      sku: index === 63 ? IMAGE : 'BULK',
      lineId: `line ${index}`,
      quantity: index === 63 ? 0 : 1,
    }));
    await send(count('BULK', 500));
    await send(place(`seventy ${size}`, lines));
    const page = await open(api.url, 'dead-letters', size);
    await shows(page.locator('.letter'), /Line 64 of 70: \{.*onerror.*"quantity":0.*\} The other lines were booked/);
    await press(page.getByRole('button', { name: /^Discard letter/ }));
    await shows(page.getByRole('dialog'), 'The other lines were booked, and stay booked');
    await expectSound(page);
    await sign(page, 'ann', 'the line was a free sample');
    await shows(page.locator('main'), 'No dead letters');
  });

  test('an oversold SKU is acknowledged, comes back when it is worse, and clears when it is counted', async () => {
    const sku = `${IMAGE} ${size}`;
    await send(count(sku, 5));
    await send(place(sku, [{ sku, quantity: 5 }]));
    await send(move('lost', sku, -2));
    const page = await open(api.url, 'alerts', size);
    await shows(page.locator('main'), `Oversold SKUs 1 open ${sku}: 2 short of its 5 reserved`);
    expect(await inView(button(page, `Acknowledge ${sku}`))).toBe(true);
    await expectSound(page);
    await press(button(page, `Acknowledge ${sku}`));
    await sign(page, IMAGE, `more on Friday, ${size}`);
    await shows(page.locator('main'), /Oversold SKUs 0 open .*Acknowledged by .*more on Friday/);
    await send(move('lost too', sku, -1));
    await page.reload();
    await shows(page.locator('main'), `Oversold SKUs 1 open ${sku}: 3 short`);
    await press(page.getByRole('link', { name: 'See its open orders' }));
    await shows(page.locator('main'), `${sku} is reserved for 1 order.`);
    await expectSound(page);
    expect((await deployment.cli(['orders', '--sku', sku])).stdout).toMatch(/ open .* 5\n$/);
    await page.goBack();
    await press(button(page, `Count ${sku}`));
    await shows(page.getByRole('dialog'), '2 on hand');
    await page.getByRole('dialog').locator('[name=quantity]').fill('5');
    await sign(page, 'bob', `found them, ${size}`);
    await shows(page.locator('main'), 'Nothing needs a person');
    await visit(page, at('actions', { text: `, ${size}` }));
    await shows(page.locator('tbody'), /bob.*count.*found them.*onerror.*acknowledge.*more on Friday/);
    await expectSound(page);
  });
});

test('a code is mapped, a delivery given a date and a snapshot discarded, each in place', async () => {
  await holdSnapshot(send, 'night', 'w2');
  const lines = [{ sku: 'MUG-BLUE', quantity: 3 }];
  const late = { type: 'expected', deliveryId: 'PO-1', to: 'w1', dueAt: ago(9000), occurredAt: ago(9), lines };
  await send(count('MUG-BLUE', 9), place('typo', [{ sku: 'mug blue', quantity: 1 }]), event('stock.deliveries', late));
  const page = await open(api.url);
  await shows(page.locator('.items'), /Unmatched codes mug blue: .*Held snapshots night: .*Overdue deliveries PO-1: /);
  await visit(page, 'alerts');
  await button(page, 'Map mug blue').click();
  expect(await page.getByRole('dialog').locator('[name=sameAs]').inputValue()).toBe('MUG-BLUE');
  await sign(page, 'ann', 'a typo');
  await button(page, 'New date for PO-1').click();
  await page.getByLabel('Due on').fill(ago(-9000).slice(0, 10));
  await sign(page, 'ann', 'held at customs');
  await button(page, 'Discard night').click();
  await sign(page, 'ann', 'cut short');
  await shows(page.locator('main'), 'Nothing needs a person');
});

test('a channel at a P99 of 200 s, or with an error, is named and red, in the console and the command', async () => {
  const ack = (channel, more) =>
    event('channel.acks', { channel, sku: 'MUG', version: 2, causedAt: ago(0), appliedAt: ago(0), ...more });
  await send(ack('amazon', { causedAt: ago(200 / 60) }), ack('web', { error: IMAGE }));
  for (const size of SIZES) {
    const page = await open(api.url, '', size);
    await shows(page.locator('.node:has(.badge.bad)'), /^web .*failing amazon .*P99 2\d\d.* slow$/);
    await shows(page.locator('.items'), `Failing channels web: it refused a figure: ${IMAGE} amazon: a change takes`);
    await visit(page, 'channels');
    await shows(page.locator('.note.bad'), /^web: it refused a figure: .* amazon: a change takes up to 2\d\d s/);
    await expectSound(page);
  }
  expect((await deployment.cli(['channels'])).stdout).toMatch(/^web +failing .*\namazon +slow +2\d\d\.\d s/m);
  const [, id] = /^ {2}(\w+) {2}amazon: /m.exec((await deployment.cli(['alerts'])).stdout);
  expect((await deployment.cli(['acknowledge', id, '--by', 'cy', '--reason', 'rate limit'])).stdout).toBe(
    'Acknowledged 1 item.\n',
  );
  expect((await api.get('/v1/attention', { kind: 'channel' })).body).toMatchObject({
    open: 1,
    groups: [{ items: [{ subject: 'web' }, { subject: 'amazon', acknowledged: { by: 'cy', reason: 'rate limit' } }] }],
  });
});

test('a sold lot shows its fees, its payout and what is owed by when, and an unsold one has no price', async () => {
  const fees = [{ name: 'premium', payer: 'buyer', percent: 10 }];
  await deployment.apply({ channels, buffer: BUFFER, auctions: { commissionPercent: 5, fees } });
  const auction = (type, fields) => event('auction.events', { type, occurredAt: ago(0), ...fields });
  const terms = {
    seller: 's',
    currency: 'EUR',
    startPrice: 1250,
    endsAt: ago(-60),
    assets: [{ sku: 'LAMP', quantity: 1 }],
  };
  await send(count('LAMP', 5));
  await send(auction('listed', { ...terms, lotId: 'sold' }), auction('listed', { ...terms, lotId: 'unsold' }));
  await send(auction('bid', { eventId: 'b', lotId: 'sold', bidder: IMAGE, amount: 10_000 }));
  await send(...['sold', 'unsold'].map((lotId) => auction('close', { lotId, occurredAt: ago(-61) })));
  for (const size of SIZES) {
    const page = await open(api.url, 'lots', size);
    await shows(page.locator('tbody tr').first(), /100.00 EUR 15.00 EUR 95.00 EUR 110.00 EUR by \d/);
    await shows(page.locator('tbody tr').last(), /^unsold no sale (?!.*EUR)/);
    await press(page.getByRole('link', { name: 'sold', exact: true }));
    await shows(
      page.getByRole('region', { name: 'Settlement' }),
      /premium, from the buyer 10.00 EUR Due from the buyer 110.00 EUR Paid 0.00 EUR Owed by .* 110.00 EUR Commission 5.00 EUR Payout to the seller 95.00 EUR/,
    );
    await expectSound(page);
  }
});
