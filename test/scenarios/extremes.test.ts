import { close, lot } from '../support/auction-events';
import { count, end, level, now, order, testScenarios } from '../support/scenario';

const EPOCH = '1970-01-01T00:00:00.000Z';
const LAST_MOMENT = '9999-12-31T23:59:59.999Z';
const hugeLines = Array.from({ length: 101 }, (_, line) => ['A', 1e10, String(line)]);
const PAST_LIMIT = 101e10;

describe('times', () =>
  testScenarios([
    {
      name: 'a hold that expires at the epoch still has its outcome',
      events: [count('A', 5, '01:00'), order('placed', 'X', '02:00', [['A', 1]], { expiresAt: EPOCH })],
      expect: { stock: { A: level(5, 0, 5) }, outcomes: ['X/A reserved'] },
    },
    {
      name: 'a relist ends no later than a time can name',
      config: { auctions: { relistLimit: 1 } },
      events: [count('A', 5, '01:00'), lot('L', 'A', { endsAt: LAST_MOMENT }), close('L')],
      expect: { lots: { 'L/1': { status: 'open', endsAt: LAST_MOMENT } } },
    },
    {
      name: 'a snapshot with rows missing raises its alert however far the clock jumps',
      events: [end('s1', 2, '05:00'), now('40d 00:00')],
      expect: { alerts: { snapshot_held: 1 } },
    },
  ]));

describe('once a position is past its limit', () =>
  testScenarios([
    {
      name: 'huge shipments are not booked, and ordinary ones are',
      events: [
        count('A', 0, '01:00'),
        order('shipped', 'X', '03:00', hugeLines),
        order('shipped', 'Y', '03:00', hugeLines),
        order('shipped', 'Z', '03:00', [['A', 2]]),
      ],
      expect: { stock: { A: level(-PAST_LIMIT - 2, 0, 0) } },
    },
    {
      name: 'huge backorders are not booked, and a cancellation still frees the position',
      config: { orders: { onShortage: 'backorder' } },
      events: [
        count('A', 5, '01:00'),
        order('placed', 'X', '02:00', hugeLines),
        order('placed', 'Y', '02:00', hugeLines),
        order('placed', 'Z', '02:00', [['A', 2]]),
        order('cancelled', 'X', '03:00'),
      ],
      expect: { stock: { A: level(5, 2, 3) } },
    },
    {
      name: 'a huge line that was waiting for a first count is rejected',
      events: [order('placed', 'X', '02:00', [...hugeLines, ['A', 1e10, 'one more']])],
      expect: { stock: { A: level(0, PAST_LIMIT, 0) }, notifications: ['oversell_apology'] },
    },
  ]));
