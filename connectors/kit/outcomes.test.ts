import { alerts } from '../../schemas/topics/outbound';
import { connectorRig } from '../../test/support/connector-rig';
import { Refused } from './verdict';

const MINUTE = 60_000;

let rig;
let tried;
let delivered;

beforeEach(async () => {
  rig = await connectorRig();
  tried = [];
  delivered = [];
});

function start(answer = () => {}, options = {}) {
  async function onOutcome(outcome) {
    tried.push(outcome);
    answer(outcome);
    delivered.push(`${outcome.orderId} ${outcome.outcome}`);
  }
  return rig.start({ push: async () => {}, onOutcome, ...options });
}

function down() {
  throw new Error('HTTP 500');
}

test("a channel gets its own outcomes, rejections first, and each line's in order", async () => {
  await rig.decide('1', 'reserved');
  await rig.decide('2', 'reserved', 'shop');
  await rig.decide('2', 'rejected', 'shop');
  await rig.decide('3', 'rejected', 'ebay');
  await start();
  await rig.clock.advance(MINUTE);
  expect(delivered).toEqual(['2 reserved', '2 rejected', '1 reserved']);
});

test('onlyRejections spends no calls on the rest', async () => {
  await rig.decide('1', 'reserved');
  await rig.decide('2', 'rejected');
  await start(undefined, { onlyRejections: true });
  await rig.clock.advance(MINUTE);
  expect(delivered).toEqual(['2 rejected']);
});

test('a rejection is retried under one id, across a crash, until it is taken, and then never again', async () => {
  const first = await start(down);
  await rig.decide('1', 'rejected');
  await rig.clock.advance(10 * MINUTE);
  await first.crash();
  const second = await start();
  await rig.clock.advance(MINUTE);
  await second.crash();
  await start();
  await rig.clock.advance(MINUTE);
  expect([delivered, new Set(tried.map(({ id }) => id)).size]).toEqual([['1 rejected'], 1]);
  expect(await rig.read(alerts)).toMatchObject([
    { kind: 'oversold', orderId: '1', message: expect.stringMatching(/HTTP 500/) },
  ]);
});

test('with no handler a rejection raises an alert, and waits for a connector that has one', async () => {
  const first = await start(undefined, { onOutcome: undefined });
  await rig.decide('1', 'reserved');
  await rig.decide('2', 'rejected');
  await rig.clock.advance(MINUTE);
  expect(await rig.read(alerts)).toMatchObject([{ kind: 'oversold', channel: 'web', orderId: '2', sku: 'A' }]);
  expect(first.pending()).toBe(1);
  await first.stop();
  await start();
  await rig.clock.advance(MINUTE);
  expect(delivered).toEqual(['2 rejected']);
});

test('an outcome that is never taken blocks neither other orders nor the rejection of its own line', async () => {
  await start(({ outcome }) => {
    if (outcome === 'reserved') throw new Refused('unknown type');
  });
  await rig.decide('1', 'reserved');
  await rig.decide('1', 'rejected');
  await rig.decide('2', 'rejected');
  await rig.clock.advance(MINUTE);
  expect(delivered).toEqual(['2 rejected', '1 rejected']);
});

test('changes still flow while the order API is down', async () => {
  const pushed = [];
  await start(down, { push: async (batch) => void pushed.push(...batch), requestsPerSecond: 1 });
  for (let order = 0; order < 50; order++) await rig.decide(String(order), 'rejected');
  await rig.clock.advance(MINUTE);
  await rig.publish(['A', 5]);
  await rig.clock.advance(3000);
  expect(pushed).toEqual([{ sku: 'A', available: 5, version: 1 }]);
});

describe('only what still stands is refunded', () => {
  const refunds = () => tried.map(({ orderId, quantity }) => `${orderId} x${quantity}`).sort();
  async function reject(orderId, quantity, standing = quantity) {
    await rig.stands(orderId, standing);
    await rig.decide(orderId, 'rejected', 'web', quantity);
  }

  test('by a connector that starts later', async () => {
    for (const orderId of ['stands', 'shipped', 'partly', 'raised']) await reject(orderId, 3);
    await rig.stands('shipped', 0);
    await rig.stands('partly', 1);
    await rig.stands('raised', 0);
    await reject('raised', 2);
    await rig.decide('unlisted', 'rejected');
    await start();
    await rig.clock.advance(MINUTE);
    expect(refunds()).toEqual(['partly x1', 'raised x2', 'stands x3', 'unlisted x1']);
  });

  test('when it is withdrawn between two tries, or while the connector is down', async () => {
    const first = await start(down);
    for (const orderId of ['between', 'while', 'again', 'stands']) await reject(orderId, 1);
    await rig.stands('again', 0);
    await rig.clock.advance(MINUTE);
    await rig.stands('between', 0);
    await reject('again', 2);
    await rig.clock.advance(1000);
    expect(first.pending()).toBe(3);
    await rig.stands('unread', 0);
    await rig.clock.advance(1000);
    await first.crash();
    await rig.stands('while', 0);
    await rig.decide('unread', 'rejected');
    tried = [];
    await start();
    await rig.clock.advance(MINUTE);
    expect(refunds()).toEqual(['again x2', 'stands x1']);
  });

  test('and with no handler, a withdrawn rejection raises no alert', async () => {
    await reject('shipped', 1);
    await rig.stands('shipped', 0);
    const connector = await start(undefined, { onOutcome: undefined });
    await rig.clock.advance(MINUTE);
    expect([connector.pending(), await rig.read(alerts)]).toEqual([0, []]);
  });
});

test('each outcome of a line keeps the time of its decision, across tries and a restart', async () => {
  const times = new Set();
  let failing = true;
  async function onOutcome({ outcome }, { decidedAt }) {
    times.add(`${outcome} ${decidedAt}`);
    if (failing) throw new Error('down');
  }
  const first = await rig.start({ push: async () => {}, onOutcome });
  const expected = [];
  for (const outcome of ['reserved', 'rejected']) {
    expected.push(`${outcome} ${rig.clock.now()}`);
    await rig.decide('1', outcome);
    await rig.clock.advance(10_000);
  }
  await first.stop();
  failing = false;
  await rig.start({ push: async () => {}, onOutcome });
  await rig.clock.advance(60_000);
  expect([...times]).toEqual(expected);
});

test('a fraction is cut to what stands, and is still exact after a restart', async () => {
  await rig.decide('1', 'rejected', 'web', 3, '2.75');
  await rig.stands('1', 3, '2.25');
  const first = await start(down);
  await rig.clock.advance(MINUTE);
  await first.stop();
  await start();
  await rig.clock.advance(10 * MINUTE);
  expect(delivered).toEqual(['1 rejected']);
  expect(tried.at(-1)).toMatchObject({ quantity: 3, exact: '2.25' });
});
