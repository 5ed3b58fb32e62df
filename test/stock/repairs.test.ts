import { adjustStock, countStock, republish } from '../../client/admin/repairs';
import { approveSnapshot, discardSnapshot } from '../../client/admin/snapshots';
import { verify } from '../../client/admin/verify';
import { listSnapshots } from '../../client/queries/snapshots';
import { Deployment } from '../support/deployment';
import { at, count, end, move } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const signed = { by: 'ana', reason: 'checked the shelf' };
const repairsIn = async (shop) => (await shop.values('ledger.changes')).filter(({ cause }) => cause === 'repair');

test('an adjustment is booked with who and why, and once for its id', async () => {
  const shop = await open();
  await shop.send(count('A', 10, '01:00'));
  const request = { ...signed, sku: 'A', delta: -2, id: 'r1' };
  expect(await shop.call(adjustStock, request)).toEqual({
    sku: 'A',
    warehouse: 'w1',
    channel: null,
    onHandBefore: 10,
    onHand: 8,
  });
  expect(await shop.call(adjustStock, request)).toMatchObject({ onHandBefore: 8, onHand: 8 });
  expect(await repairsIn(shop)).toMatchObject([
    { type: 'ADJUST', quantity: -2, reference: 'ana', reason: signed.reason },
  ]);
});

test.each([
  [{ warehouse: undefined }, 'name the warehouse: "A" has shared stock in "w1", "w2"'],
  [{ warehouse: 'W1' }, 'no such position'],
  [{ sku: 'a', warehouse: undefined }, 'no stock record of "a"'],
  [{ channel: 'ebay' }, 'the channels are web, amazon'],
  [{ delta: 0.0005 }, 'delta'],
  [{ delta: 1e12 }, 'limit'],
  [{ reason: ' ' }, 'say why'],
])('an adjustment with %j is refused', async (fault, message) => {
  const shop = await open();
  await shop.send(count('A', 10, '01:00'), count('A', 10, '01:00', { warehouse: 'w2' }));
  await expect(shop.call(adjustStock, { ...signed, sku: 'A', warehouse: 'w1', delta: 1, ...fault })).rejects.toThrow(
    message,
  );
  expect(await repairsIn(shop)).toEqual([]);
});

test('a count that opens a warehouse is booked, with a warning that gives the nearest name', async () => {
  const shop = await open({ warehouses: { leeds: {} } });
  const countIn = (warehouse) => shop.call(countStock, { ...signed, sku: 'A', warehouse, quantity: 4 });
  expect(await countIn('leds')).toMatchObject({
    onHand: 4,
    warning:
      'The warehouse "leds" is new for "A", and is not in the settings. If you meant "leeds", count 0 in "leds".',
  });
  expect((await countIn('york')).warning).toContain('If that is a mistake');
  expect([(await countIn('york')).warning, (await countIn('leeds')).warning]).toEqual([null, null]);
});

test('a manual count says whether it was accepted, and always leaves an entry', async () => {
  const shop = await open();
  await shop.send(count('A', 10, '01:00'), move('e1', 'A', 1, '03:00'));
  const request = { ...signed, sku: 'A', quantity: 4 };
  expect(await shop.call(countStock, { ...request, countedAt: at('02:00') })).toMatchObject({
    accepted: false,
    onHand: 11,
  });
  expect(await shop.call(countStock, request)).toMatchObject({ accepted: true, onHand: 4 });
  await shop.setTime(Date.parse(at('23:30')));
  await shop.call(countStock, request);
  expect((await repairsIn(shop)).map(({ type, reference }) => `${type} ${reference}`)).toEqual([
    'NOTE ana',
    'ADJUST ana',
    'NOTE ana',
  ]);
});

test('republishing sends each figure once more, to the channel that was named', async () => {
  const shop = await open();
  await shop.send(count('A', 10, '01:00'), count('B', 0, '01:00'));
  for (let tries = 0; tries < 2; tries++) await shop.call(republish, { ...signed, channel: 'web', id: 'r1' });
  await shop.call(republish, { ...signed, sku: 'A' });
  const { topics } = await shop.report();
  const sent = (channel) =>
    topics[`availability.${channel}`].map((it) => `${it.sku}${it.version}=${it.available}`).sort();
  expect([sent('web'), sent('amazon')]).toEqual([
    ['A1=10', 'A2=10', 'A3=10', 'B1=0', 'B2=0'],
    ['A1=10', 'A2=10', 'B1=0'],
  ]);
  expect((await shop.call(verify)).differences).toEqual([]);
});

describe('a snapshot that the brake holds', () => {
  const decision = { ...signed, snapshotId: 's1' };
  async function held(rows = 1) {
    const shop = await open();
    await shop.send(...Array.from({ length: 1200 }, (_, n) => count(`S${n}`, 3, '00:00')));
    await shop.send(count('S0', 3, '05:00', { snapshotId: 's1' }), end('s1', rows, '05:00'));
    return shop;
  }
  const units = async (shop) => Object.values((await shop.report()).stock).reduce((sum, { onHand }) => sum + onHand, 0);

  test('zeroes what it left out once approved, days and a restart later, but not what was counted since', async () => {
    const shop = await held();
    expect(await shop.call(listSnapshots)).toMatchObject([
      { state: 'held', rows: 1, declaredRows: 1, stocked: 1200, omitted: 1199 },
    ]);
    await shop.setTime(Date.parse(at('20d 00:00')));
    await shop.send(count('S1', 3, '06:00'));
    await shop.stopServices('ledger', 'snapshots');
    await shop.startServices('ledger', 'snapshots');
    await shop.call(approveSnapshot, decision);
    expect(await shop.call(approveSnapshot, decision)).toMatchObject({
      state: 'applied',
      zeroed: 1198,
      decision: signed,
    });
    expect(await units(shop)).toBe(6);
    expect((await shop.values('ledger.changes')).at(-1).reason).toContain('approved by ana: checked the shelf');
  });

  test('zeroes nothing once discarded', async () => {
    const shop = await held();
    expect(await shop.call(discardSnapshot, decision)).toMatchObject({ state: 'discarded' });
    await expect(shop.call(approveSnapshot, decision)).rejects.toThrow('which is discarded');
    expect(await units(shop)).toBe(3600);
  });

  test('cannot be approved while rows are missing', async () => {
    await expect((await held(2)).call(approveSnapshot, decision)).rejects.toThrow('send its missing rows');
  });
});

test.each([
  [{ components: [{ sku: 'A', quantity: 2 }] }, '"SET" is a kit, and has no stock of its own; its parts are "A"'],
  [{ tracked: false }, '"SET" is not tracked, and has no stock'],
])('a count or an adjustment of a SKU with %j is refused, and says why', async (entry, message) => {
  const shop = await open();
  await shop.send(count('A', 10, '01:00'), { topic: 'catalog.skus', value: { sku: 'SET', ...entry } });
  const request = { ...signed, sku: 'SET', warehouse: 'w1' };
  await expect(shop.call(countStock, { ...request, quantity: 3 })).rejects.toThrow(message);
  await expect(shop.call(adjustStock, { ...request, delta: 3 })).rejects.toThrow(message);
  expect(await repairsIn(shop)).toEqual([]);
});

test('the commands repair a running deployment, and its metrics show a held snapshot', async () => {
  const deployment = await Deployment.create({ log: 'embedded' });
  const why = ['--reason', 'checked', '--by', 'ana'];
  const run = async (...args) => {
    const { code, stdout, stderr } = await deployment.cli(args);
    return [code, (stdout + stderr).trim()];
  };
  try {
    const { url } = await deployment.run();
    for (const event of [count('B', 7, '00:00'), end('s1', 0, '05:00')]) {
      await deployment.send([event]);
      await deployment.settle();
    }
    const metrics = await (await fetch(`${url}/metrics`)).text();
    expect(metrics).toMatch(/^stockline_snapshots_open\{state="held".*\} 1$/m);
    expect(metrics).toMatch(/^stockline_offered_units\{channel="web".*\} 7$/m);
    expect(await run('snapshots', 'list')).toEqual([
      0,
      expect.stringContaining('it would zero 1 of 1 stocked positions'),
    ]);
    expect(await run('snapshots', 'approve', 's1', ...why)).toEqual([0, expect.stringContaining('ana: checked')]);
    expect(await run('count', 'A', '10', '--warehouse', 'w1', ...why)).toEqual([
      0,
      'A in w1: on hand went from 0 to 10.',
    ]);
    expect(await run('adjust', 'A', '-2', ...why)).toEqual([0, 'A in w1: on hand went from 10 to 8.']);
    expect(await run('republish', ...why)).toEqual([2, 'stockline: name one SKU, or add --all']);
    expect(await run('skus', 'show', 'A')).toEqual([0, expect.stringContaining('"sku": "A"')]);
  } finally {
    await deployment.close();
  }
});
