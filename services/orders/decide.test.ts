import { fromUnits, ONE_UNIT, toUnits } from '../../runtime/codec/quantity';
import { type Command, decide } from './decide';
import { newOrder, UNANSWERED } from './order';

const NOW = 1_000_000;
const line = (sku, quantity, lineId = null) => ({ lineId, sku, quantity: fromUnits(quantity), unsellable: 0 });
const event = (kind, lines = [], more = {}): Command => ({
  type: 'event',
  channel: 'web',
  orderId: 'X',
  kind,
  occurredAt: NOW,
  lines,
  faults: [],
  reference: null,
  warehouse: null,
  buyer: null,
  accepted: false,
  expiresAt: null,
  restock: true,
  trusted: false,
  movements: [],
  paid: null,
  replaces: [],
  orderNumber: null,
  ...more,
});
const answer = (request, answer): Command => ({
  type: 'answers',
  answers: [{ type: 'requestAnswered', channel: 'web', orderId: 'X', request, answer, ...UNANSWERED }],
});
const deadline: Command = { type: 'deadline' };
const resolve = (verdict): Command => ({
  type: 'resolveDoubt',
  channel: 'web',
  orderId: 'X',
  lineId: null,
  verdict,
  repair: { by: 'ann', reason: 'looked' },
});

/** Returns a function that applies one more command after this history, and gives its effects in short. */
function given(policy, ...history: Command[]) {
  const order = newOrder('web', 'X');
  const when = (command: Command) => decide(order, command, { now: NOW, loggedAt: NOW, policy }).effects.map(inShort);
  history.forEach(when);
  return when;
}

function inShort(effect): string {
  const { type, message, outcome, rejection, apology } = effect;
  if (type === 'outcome') return `${outcome.quantity} ${outcome.sku} ${outcome.outcome}`;
  if (type === 'rejection') return `refund ${rejection.quantity} ${rejection.sku}`;
  if (type === 'shortage') return `apologise for ${apology.orderNumber}${apology.unpaid ? ', unpaid' : ''}`;
  if (type === 'alert') return effect.kind;
  if (type === 'toOrder') return `${message.orderId} ${message.takenOver ? 'is' : 'will be'} taken over`;
  const { sku, reserved, requests, groupSince } = message.demand;
  const asked = requests.map(({ id, units }) => `, #${id} asks ${toUnits(units)}`).join('');
  return `${sku}: keep ${toUnits(reserved)}${asked}${groupSince === null ? '' : ', tentative'}`;
}

const placed = event('placed', [line('A', 3)]);
const two = event('placed', [line('A', 1), line('B', 1)]);

test('a granted line is answered once, and the ledger hears nothing back', () => {
  const when = given('cancel-line');
  expect(when(placed)).toEqual(['A: keep 0, #0 asks 3']);
  expect(when(answer(0, 'reserved'))).toEqual(['3 A reserved']);
  expect([when(placed), when(answer(0, 'short'))]).toEqual([[], []]);
});

test('a short line is rejected at its deadline, and not before', () => {
  const when = given('cancel-line', placed);
  expect(when(answer(0, 'short'))).toEqual([]);
  expect(when(deadline)).toEqual(['apologise for X', 'A: keep 0', '3 A rejected', 'refund 3 A']);
});

test.each([
  ['a shipment', event('shipped', [line('A', 1)]), ['refund 2 A']],
  ['a cancellation of some', event('cancelled', [line('A', 1)]), ['refund 2 A']],
  ['a cancellation of all', event('cancelled'), ['refund 0 A']],
  ['a state without it', event('state', [line('B', 1)]), ['refund 0 A']],
  ['a state with it', event('state', [line('A', 3)]), []],
  [
    'a merge',
    { type: 'replaced', channel: 'web', orderId: 'X', by: 'Z', occurredAt: NOW, takenOver: true },
    ['refund 0 A'],
  ],
])('connectors hear what is left of a rejection after %s', (_, command: Command, refunds) => {
  const when = given('cancel-line', placed, answer(0, 'short'), deadline);
  expect(when(command).filter((each) => each.startsWith('refund'))).toEqual(refunds);
});

test.each([
  [{ orderNumber: '#7', paid: false }, [], 'apologise for #7, unpaid'],
  [{ expiresAt: NOW + 1 }, [], 'apologise for X, unpaid'],
  [{ paid: false }, [event('paid')], 'apologise for X'],
  [{ paid: false }, [event('state', [line('A', 3)], { paid: true })], 'apologise for X'],
])('the apology knows the number and the payment of %j', (terms, later, apology) => {
  const when = given('cancel-line', event('placed', [line('A', 3)], terms), ...later, answer(0, 'short'));
  expect(when(deadline)[0]).toBe(apology);
});

describe('a line in doubt', () => {
  test('is backordered, and stays listed for the ledger to watch', () => {
    const when = given('cancel-line', placed);
    expect(when(answer(0, 'doubted'))).toEqual(['3 A backordered']);
    expect(when(event('cancelled', [line('A', 1)]))).toEqual(['A: keep 0, #0 asks 2']);
    expect(when(resolve('keep'))).toEqual(['A: keep 2']);
  });

  test.each([answer(0, 'reserved'), event('shipped', [line('A', 1)]), event('cancelled'), resolve('keep')])(
    'cannot be rejected once the question has gone away (%#)',
    (command) => expect(given('cancel-line', placed, answer(0, 'doubted'), command)(resolve('reject'))).toEqual([]),
  );

  test('takes its order with it under cancel-order', () => {
    const when = given('cancel-order', two, answer(0, 'reserved'), answer(1, 'doubted'));
    expect(when(resolve('reject'))).toEqual([
      'apologise for X',
      'A: keep 0',
      'B: keep 0',
      '1 A rejected',
      '1 B rejected',
      'refund 1 A',
      'refund 1 B',
    ]);
  });
});

test('a group holds tentatively, gives way, asks again, and promises nothing until all is granted', () => {
  const when = given('cancel-order');
  expect(when(two)).toEqual(['A: keep 0, #0 asks 1, tentative', 'B: keep 0, #1 asks 1, tentative']);
  expect(when(answer(0, 'reserved'))).toEqual([]);
  expect(when(answer(1, 'giveWay'))).toEqual(['A: keep 0']);
  expect(when(answer(1, 'reserved'))).toEqual(['A: keep 0, #2 asks 1, tentative']);
  expect(when(answer(2, 'reserved'))).toEqual(['A: keep 1', 'B: keep 1', '1 A reserved', '1 B reserved']);
});

test('a merged order is released only once the one that replaces it is decided', () => {
  const when = given('cancel-line');
  expect(when(event('placed', [line('A', 3)], { replaces: ['Y'] }))).toEqual([
    'Y will be taken over',
    'A: keep 0, #0 asks 3',
  ]);
  expect(when(answer(0, 'reserved'))).toEqual(['Y is taken over', 'A: keep 3', '3 A reserved']);
});

test('an order that is being merged rejects nothing, so its next deadline is after 48 hours', () => {
  const merging: Command = {
    type: 'replaced',
    channel: 'web',
    orderId: 'X',
    by: 'Z',
    occurredAt: NOW,
    takenOver: false,
  };
  expect(given('cancel-line', placed, answer(0, 'short'), merging)(deadline)).toEqual(['stranded_reservation']);
});

describe('an event of a large order', () => {
  const lines = Array.from({ length: 60 }, (_, index) => line(`S${index}`, 1, `L${index}`));
  const granted = [event('placed', lines), ...lines.map((_, id) => answer(id, 'reserved'))];

  test('tells the ledger of its own SKU, unless it closes the order', () => {
    const when = given('cancel-line', ...granted);
    expect(when(event('shipped', lines.slice(2), { reference: 'most' }))).toHaveLength(58);
    expect(when(event('shipped', [lines[0]]))).toEqual(['S0: keep 0']);
    expect(when(event('shipped', [lines[1]]))).toHaveLength(60);
    expect(when(event('returned', [lines[1]]))).toEqual(['S1: keep 0']);
  });
});

test('an order forgets old states, but not the SKUs that they gave', () => {
  const lines = Array.from({ length: 1000 }, (_, index) => line('A', 1, `L${index}`));
  const order = newOrder('web', 'X');
  const states = [[line('B', 1, 'L0')], lines, ...Array(8).fill(lines.map((each) => ({ ...each, sku: null })))];
  for (const [occurredAt, held] of states.entries()) {
    decide(order, event('state', held, { occurredAt }), { now: NOW, loggedAt: NOW, policy: 'cancel-line' });
  }
  expect(order.states.map(({ at }) => at)).toEqual([0, 6, 7, 8, 9]);
  expect(order.lines.filter(({ sku, requests }) => sku === 'A' && requests[0].open === ONE_UNIT)).toHaveLength(1000);
});
