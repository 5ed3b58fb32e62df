import { adjustStock, countStock } from '../../client/admin/repairs';
import { CheckedClock } from '../../runtime/time/checked-clock';
import { Sandbox } from '../../sandbox/sandbox';
import { stockQuery } from '../../schemas/queries/ledger';
import { DAY_MS, HOUR_MS } from '../../schemas/values';
import { at, BASE_SETTINGS, count, end, move, order } from '../support/scenario';
import { SkewedClock } from '../support/skewed-clock';

const YEAR_MS = 365 * DAY_MS;
const SERVICES = ['snapshots', 'increments', 'ledger', 'orders'];
const repair = { sku: 'A', by: 'operator', reason: 'checked the shelf' };
let shop: Sandbox;
let machine: SkewedClock;

/** With no brokers, the log has the machine's clock. */
async function open({ brokers = false } = {}) {
  shop = new Sandbox({ partitions: 1, now: Date.parse(at('12:00')) });
  machine = new SkewedClock(shop.clock);
  const logClock = brokers ? new SkewedClock(shop.clock) : machine;
  shop.clock.now = () => logClock.now();
  await shop.apply(BASE_SETTINGS);
  const start = async () => {
    const clock = new CheckedClock(machine);
    await shop.run(clock.start({ ...shop.connection, brokers }));
    Object.assign(shop.connection, { clock });
    await shop.startServices(...SERVICES);
  };
  await start();
  await shop.send(count('A', 100, '01:00'));
  return async function restart(skewMs) {
    await shop.stopServices(...SERVICES);
    shop.connection.clock.stop();
    machine.skewMs = skewMs;
    await start();
    await shop.clock.advance(5000);
  };
}
afterEach(() => shop.close());

async function setClock(skewMs) {
  machine.skewMs = skewMs;
  await shop.clock.advance(15_000);
}

const stock = (sku = 'A') => shop.run(shop.connection.queries.ask(stockQuery, sku, { sku }));
const command = (action, request) =>
  shop.run(action({ ...shop.connection, clock: machine }, { ...repair, ...request }));
const placed = order('placed', 'shipped', '02:00', [['A', 5]]);
const shipped = order('shipped', 'shipped', '03:00', [['A', 5]]);
const unpaid = order('placed', 'unpaid', '02:00', [['A', 2]], { expiresAt: at('1d 02:00') });

test.each([true, false])('a clock that jumps a year ahead and back changes nothing (brokers: %s)', async (brokers) => {
  await open({ brokers });
  await shop.send(placed, shipped, unpaid);
  await setClock(YEAR_MS);
  await shop.send(placed);
  await setClock(0);
  await shop.send(placed);
  expect(await stock()).toMatchObject({ onHand: 95, reserved: 2 });
});

test('a real jump that a service has not yet had confirmed moves no date', async () => {
  await open({ brokers: true });
  // A service that has just checked its clock waits before it checks again.
  await setClock(HOUR_MS);
  machine.skewMs = 0;
  shop.clock.wallMs += 2 * HOUR_MS;
  await shop.send(move('loss', 'A', -2, '13:30'));
  await shop.send(count('A', 50, '13:00'));
  expect((await stock()).positions).toMatchObject([{ onHand: 98, withheld: 50 }]);
});

test('a start with the clock a year ahead forgets no order, and no event id', async () => {
  const restart = await open();
  const losses = Array.from({ length: 10 }, (_, n) => move(`loss-${n}`, 'A', -1, '04:00'));
  await shop.send(placed, shipped, ...losses);
  await restart(YEAR_MS);
  await shop.send(placed, move('another', 'A', -1, '05:00'));
  await setClock(0);
  await shop.send(placed, ...losses);
  expect(await stock()).toMatchObject({ onHand: 84, reserved: 0 });
});

test('after a real stop of a year, deadlines fire and trading goes on', async () => {
  const restart = await open();
  await shop.send(unpaid);
  await restart(YEAR_MS);
  await shop.send(order('placed', 'new', '365d 11:00', [['A', 3]]));
  expect(await stock()).toMatchObject({ onHand: 100, reserved: 3 });
});

describe.each([true, false])('once a clock that was an hour fast is put right (brokers: %s)', (brokers) => {
  async function whileFast(action) {
    await open({ brokers });
    await setClock(HOUR_MS);
    await action();
    await setClock(0);
  }

  test('losses and shipments after a count still count, even if they are reported late', async () => {
    await whileFast(() => command(countStock, { quantity: 50 }));
    shop.clock.wallMs += HOUR_MS / 2;
    await shop.send(move('loss', 'A', -3, '12:05'));
    await shop.send(placed, order('shipped', 'shipped', '12:25', [['A', 5]]));
    await shop.send(move('before', 'A', -7, '00:30'));
    expect((await stock()).onHand).toBe(42);
  });

  test('a recount is accepted, after a count or an adjustment', async () => {
    await whileFast(async () => {
      await command(countStock, { quantity: 50 });
      await command(adjustStock, { delta: 1 });
    });
    expect(await command(countStock, { quantity: 40 })).toMatchObject({ accepted: true, onHand: 40 });
  });
});

test('an adjustment from a machine whose clock is a year slow is not taken to be in the last count', async () => {
  await open({ brokers: true });
  await setClock(-YEAR_MS);
  expect(await command(adjustStock, { delta: -4 })).toMatchObject({ onHand: 96 });
});

test('a complete snapshot that was dated by a fast clock does not zero later gains', async () => {
  await open();
  await setClock(HOUR_MS);
  await shop.send(count('B', 1, '13:00', { snapshotId: 's' }), end('s', 1, '13:00'));
  await setClock(0);
  expect((await stock()).onHand).toBe(0);
  await shop.send(move('first', 'A', 4, '12:00'), move('second', 'A', 5, '12:00'));
  expect((await stock()).onHand).toBe(9);
});
