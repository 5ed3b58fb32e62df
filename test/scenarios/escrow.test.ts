import { bid, close, deposit, lot, outbound, topUp } from '../support/auction-events';
import { at, count, level, now, testScenarios } from '../support/scenario';

const stock = count('A', 2, '01:00');
const afterTheEnd = now('1d 12:05');
const sale = (onFile, more = {}) => [
  stock,
  lot('L', 'A', more),
  deposit('b1', onFile),
  bid('L', 'b1', 5000),
  afterTheEnd,
];
const short = sale(2000);
const pair = { assets: [{ sku: 'A', quantity: 2 }] };
const later = (type, lines = undefined) => [now('1d 13:00'), outbound(type, 'L', '1d 13:00', lines)];
const unit = (state) => ({ sku: 'A', quantity: 1, state });
const b1 = (strikes, EUR) => ({ b1: { strikes, deposit: { EUR } } });
const relisting = { auctions: { relistLimit: 1 } };
const secondLot = [lot('M', 'A', { endsAt: at('2d 12:00') }), bid('M', 'b1', 1500)];

describe('paying', () =>
  testScenarios([
    {
      name: 'a short deposit leaves the escrow pending, and the order unannounced',
      events: [...short, deposit('b1', 9000, '02:00', 'USD'), now('8d 12:04')],
      expect: {
        stock: { A: level(2, 1, 1) },
        outcomes: [],
        lots: { L: { status: 'sold', escrow: 'pending_deposit', depositApplied: 2000, payBy: at('8d 12:05') } },
      },
    },
    {
      name: 'a top-up in time holds the escrow, and the order ships',
      events: [
        ...short,
        now('3d 00:00'),
        topUp('L', 3500, '3d 00:00'),
        outbound('shipped', 'L', '3d 00:00'),
        now('9d 00:00'),
      ],
      expect: {
        stock: { A: level(1, 0, 1) },
        lots: { L: { escrow: 'held', assets: [unit('shipped')] } },
        bidders: b1(0, 500),
        alerts: { shipped_unpaid: undefined },
      },
    },
    {
      name: 'a new deposit holds the escrow, and the excess stays on file',
      events: [...short, deposit('b1', 4000, '1d 12:05')],
      expect: { lots: { L: { escrow: 'held' } }, outcomes: ['L/A reserved'], settlements: 2, bidders: b1(0, 1000) },
    },
    {
      name: 'a repeated payment counts once',
      events: [...short, deposit('b1', 2000), topUp('L', 1500, '1d 12:05'), topUp('L', 1500, '1d 12:05')],
      expect: { lots: { L: { escrow: 'pending_deposit', paid: 3500 } }, settlements: 1 },
    },
    {
      name: 'a deposit pays the earliest deadline first',
      events: [...short, ...secondLot, now('2d 12:00'), deposit('b1', 3200, '2d 12:00')],
      expect: { lots: { L: { escrow: 'held' }, M: { escrow: 'pending_deposit', paid: 200 } } },
    },
    {
      name: 'a top-up for a lot with no winner is dead-lettered, and counts when it is sent again',
      events: [
        stock,
        lot('L', 'A'),
        bid('L', 'b1', 5000),
        topUp('L', 5000, '04:00'),
        afterTheEnd,
        topUp('L', 5000, '04:00'),
      ],
      expect: { lots: { L: { escrow: 'held' } }, deadLetters: 1 },
    },
    {
      name: 'payments that would outgrow exact arithmetic are dead-lettered',
      events: Array.from({ length: 11 }, (_, less) => deposit('b1', 1e14 - less)),
      expect: { bidders: b1(0, 1e15 - 45), deadLetters: 1 },
    },
  ]));

describe('defaulting', () =>
  testScenarios([
    {
      name: 'seven days without the rest is a strike, and the sale is reversed',
      events: [...short, now('8d 12:05'), topUp('L', 3000, '8d 12:05')],
      expect: {
        stock: { A: level(2, 0, 2) },
        bidders: b1(1, 5000),
        settlements: 2,
        notifications: ['lot_defaulted', 'lot_defaulted', 'lot_sold', 'lot_won'],
        lots: {
          L: {
            status: 'defaulted',
            escrow: 'cancelled',
            paid: 0,
            platformFee: 0,
            sellerPayout: 0,
            assets: [unit('released')],
          },
        },
      },
    },
    {
      name: 'money that came back from one lot saves the next from default',
      events: [...short, ...secondLot, now('2d 12:00'), now('8d 13:00'), now('9d 13:00')],
      expect: { lots: { L: { status: 'defaulted' }, M: { escrow: 'held' } }, bidders: b1(1, 500) },
    },
    {
      name: 'a defaulted lot is relisted without going on sale, and its winner is barred at the limit',
      config: { auctions: { relistLimit: 1, strikeLimit: 1 } },
      events: [
        ...short,
        now('8d 13:00'),
        bid('L/1', 'b1', 9000),
        bid('L/1', 'b2', 1000),
        deposit('b2', 1000),
        close('L/1'),
        outbound('shipped', 'L/1', '8d 13:00'),
      ],
      expect: {
        stock: { A: level(1, 0, 1) },
        lots: { 'L/1': { winner: 'b2' } },
        topics: { 'availability.web': { length: 2 } },
      },
    },
  ]));

describe('the outbound order', () =>
  testScenarios([
    {
      name: 'cancelling it reverses the sale, with no strike and no relist',
      config: relisting,
      events: [...sale(9000), ...later('cancelled'), now('9d 00:00')],
      expect: {
        stock: { A: level(2, 0, 2) },
        lots: { L: { status: 'no_sale', escrow: 'cancelled', relistedAs: null } },
        bidders: b1(0, 9000),
      },
    },
    {
      name: 'cancelling it before the escrow is held does the same',
      events: [...short, ...later('cancelled'), now('9d 00:00')],
      expect: { stock: { A: level(2, 0, 2) }, lots: { L: { status: 'no_sale' } }, bidders: b1(0, 2000) },
    },
    {
      name: 'cancelling a part leaves the sale standing',
      events: [...sale(9000, pair), ...later('cancelled', [['A', 1]])],
      expect: {
        stock: { A: level(2, 1, 1) },
        lots: { L: { status: 'sold', assets: [unit('sold_pending_shipment'), unit('released')] } },
      },
    },
    {
      name: 'a shipment before the escrow is held is booked, and raises an alert',
      events: [...short, ...later('shipped')],
      expect: {
        stock: { A: level(1, 0, 1) },
        lots: { L: { escrow: 'pending_deposit', assets: [unit('shipped')] } },
        alerts: { shipped_unpaid: 1 },
      },
    },
    {
      name: 'a defaulting buyer does not keep both the goods and the money',
      config: relisting,
      events: [...short, ...later('shipped'), now('9d 00:00')],
      expect: { lots: { L: { status: 'defaulted', paid: 2000, relistedAs: null } }, bidders: b1(1, 0) },
    },
    {
      name: 'a default relists only what has not left',
      config: relisting,
      events: [...sale(2000, pair), ...later('shipped', [['A', 1]]), now('9d 00:00')],
      expect: { stock: { A: level(1, 1, 0) }, lots: { 'L/1': { status: 'open', assets: [unit('listed')] } } },
    },
    {
      name: 'a shipment that is reported after the default takes down the relist',
      config: relisting,
      events: [...short, now('9d 00:00'), outbound('shipped', 'L', '8d 00:00')],
      expect: {
        stock: { A: level(1, 0, 1) },
        lots: { L: { assets: [unit('shipped')] }, 'L/1': { status: 'withdrawn' } },
        alerts: { shipped_unpaid: 1 },
      },
    },
  ]));
