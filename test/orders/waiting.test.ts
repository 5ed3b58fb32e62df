import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, auction, BASE_SETTINGS, count, level, move, order, summarise } from '../support/scenario';

let sandbox: Sandbox;
beforeEach(async () => {
  const settings = { ...BASE_SETTINGS, orders: { trustedCarriers: ['dhl'] } };
  sandbox = await Sandbox.start({ settings, now: Date.parse(at('23:00')) });
  await sandbox.send(count('A', 2, '01:00'));
});
afterEach(() => sandbox.close());

const state = async () => summarise(await sandbox.run(reportOf(sandbox.connection)));
const setTime = (time) => sandbox.setTime(Date.parse(at(time)));
const place = (id, units, more = {}) => order('placed', id, '02:00', [['A', units]], more);

/** Leaves an increment waiting in its topic, so that no short line can be judged. */
async function stall(delta: number): Promise<void> {
  await sandbox.stopServices('increments');
  await sandbox.send(move('queued', 'A', delta, '01:30'));
}

test('a short line waits for a queued restock, and delays no other line', async () => {
  await stall(3);
  await sandbox.send(place('X', 4), place('Y', 1));
  expect((await state()).outcomes).toEqual(['Y/A reserved']);
  await sandbox.startServices('increments');
  expect(await state()).toMatchObject({ outcomes: ['X/A reserved', 'Y/A reserved'], stock: { A: level(5, 5, 0) } });
});

test('waiting lines are served oldest first, even after the ledger has lost its disk', async () => {
  await stall(4);
  for (const id of ['Z', 'M', 'B']) await sandbox.send(place(id, 3));
  await sandbox.stopServices('ledger');
  await sandbox.startServices('ledger');
  await sandbox.startServices('increments');
  expect((await state()).outcomes).toEqual(['B/A rejected', 'M/A reserved', 'Z/A reserved']);
});

test('a short line waits for a queued count, even the first', async () => {
  await sandbox.stopServices('snapshots');
  await sandbox.send(count('B', 1, '01:00'));
  for (const id of ['X', 'Y']) await sandbox.send(order('placed', id, '02:00', [['B', 1]]));
  await sandbox.startServices('snapshots');
  expect(await state()).toMatchObject({ outcomes: ['X/B reserved', 'Y/B rejected'], stock: { B: level(1, 1, 0) } });
});

test('a cancellation serves a waiting line at once', async () => {
  await stall(-1);
  await sandbox.send(place('X', 2));
  await sandbox.send(place('Y', 1));
  await sandbox.send(order('cancelled', 'X', '03:00'));
  expect((await state()).outcomes).toEqual(['X/A reserved', 'Y/A reserved']);
});

test('a line that has waited 15 minutes for a stopped service is backordered, not refunded', async () => {
  await stall(3);
  await sandbox.send(place('X', 4));
  await setTime('23:14');
  expect((await state()).outcomes).toEqual([]);
  await setTime('23:15');
  expect(await state()).toMatchObject({
    outcomes: ['X/A backordered'],
    notifications: [],
    stock: { A: level(2, 4, 0) },
  });
});

test.each([
  ['shipped', 'X/A backordered', level(0, 3, 0)],
  ['cancelled', 'X/A rejected', level(1, 0, 1)],
])('a waiting line of which one unit is %s ends as %s', async (type, outcome, stock) => {
  await stall(-1);
  await sandbox.send(place('X', 4));
  await sandbox.send(order(type, 'X', '03:00', [['A', 1]]));
  await sandbox.startServices('increments');
  expect(await state()).toMatchObject({ outcomes: [outcome], stock: { A: stock } });
});

test('a line that ships while the answer "short" is on its way is not refunded', async () => {
  await sandbox.stopServices('ledger');
  await sandbox.send(place('X', 4));
  await sandbox.stopServices('orders');
  await sandbox.startServices('ledger');
  await sandbox.stopServices('ledger');
  await sandbox.send(order('shipped', 'X', '03:00', [['A', 1]]));
  await sandbox.startServices('orders');
  await sandbox.startServices('ledger');
  expect(await state()).toMatchObject({
    outcomes: ['X/A backordered'],
    notifications: [],
    stock: { A: level(1, 3, 0) },
  });
});

test('a payment and a return that were queued during an outage are read before their deadlines', async () => {
  const rma = { reference: 'rma', carrier: 'dhl' };
  await sandbox.send(place('H', 1, { expiresAt: at('23:30') }), place('X', 1), order('shipped', 'X', '03:00'));
  await sandbox.send(order('return_announced', 'X', '04:00', undefined, rma));
  await sandbox.stopServices('orders');
  await sandbox.send(order('paid', 'H', '23:00'), order('returned', 'X', '23:00', undefined, rma));
  await setTime('20d 00:00');
  await sandbox.startServices('orders');
  const { outcomes, stock, topics } = await state();
  expect({ outcomes, stock }).toEqual({
    outcomes: ['H/A reserved', 'X/A reserved'],
    stock: { A: expect.objectContaining({ onHand: 2, reserved: 1 }) },
  });
  expect(topics['availability.web'].slice(-2).map(({ available }) => available)).toEqual([0, 1]);
});

describe('a lot', () => {
  const lot = auction('listed', '02:00', {
    lotId: 'L',
    seller: 's',
    assets: [{ sku: 'A', quantity: 4 }],
    currency: 'EUR',
    startPrice: 1,
    endsAt: at('9d 00:00'),
  });

  test('waits for a queued restock', async () => {
    await stall(3);
    await sandbox.send(lot);
    await sandbox.startServices('increments');
    expect(await state()).toMatchObject({ lots: { L: { status: 'open' } }, stock: { A: level(5, 4, 1) } });
  });

  test('is refused, never backordered, when the wait runs out', async () => {
    await stall(3);
    await sandbox.send(lot);
    await setTime('23:15');
    expect(await state()).toMatchObject({ lots: { L: { status: 'refused' } }, stock: { A: level(2, 0, 2) } });
  });
});
