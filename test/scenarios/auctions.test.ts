import { bid, close, deposit, lot, prefers, withdrawn } from '../support/auction-events';
import { at, auction, count, level, now, testScenarios } from '../support/scenario';

const stock = count('A', 2, '01:00');
const afterTheEnd = now('1d 12:05');
const unit = (state) => [{ sku: 'A', quantity: 1, state }];
const units = (...skus) => ({ assets: skus.map((sku) => ({ sku, quantity: 1 })) });
const relists = (relistLimit) => ({ auctions: { relistLimit } });

describe('listing', () =>
  testScenarios([
    {
      name: 'a listed asset is off sale, and the lot is open until its end',
      events: [stock, lot('L', 'A'), bid('L', 'b1', 5000), now('1d 11:59')],
      expect: { stock: { A: level(2, 1, 1) }, lots: { L: { status: 'open', assets: unit('listed') } }, settlements: 0 },
    },
    {
      name: 'a refused lot gives back the assets that it did get',
      events: [stock, count('B', 0, '01:00'), lot('L', 'A', units('A', 'B')), afterTheEnd],
      expect: { stock: { A: level(2, 0, 2) }, lots: { L: { status: 'refused' } }, settlements: 0 },
    },
    {
      name: "a lot cannot take a channel's own stock",
      events: [count('A', 0, '01:00'), count('A', 2, '01:00', { channel: 'web' }), lot('L', 'A')],
      expect: { stock: { A: level(2, 0, 2) }, lots: { L: { status: 'refused' } } },
    },
    {
      name: 'a SKU that is named twice is summed',
      events: [stock, lot('L', 'A', units('A', 'A'))],
      expect: { stock: { A: level(2, 2, 0) }, lots: { L: { assets: [{ sku: 'A', quantity: 2, state: 'listed' }] } } },
    },
    {
      name: 'a repeated listing does nothing, and one on other terms is dead-lettered',
      events: [stock, lot('L', 'A'), lot('L', 'A'), lot('L', 'A', { startPrice: 1 }), afterTheEnd, lot('L', 'A')],
      expect: { stock: { A: level(2, 0, 2) }, lots: { L: { status: 'no_sale', startPrice: 1000 } }, deadLetters: 1 },
    },
    {
      name: 'a withdrawn lot releases its assets and settles nothing',
      events: [stock, lot('L', 'A'), bid('L', 'b1', 5000), withdrawn('L'), afterTheEnd],
      expect: {
        stock: { A: level(2, 0, 2) },
        lots: { L: { status: 'withdrawn', assets: unit('released') } },
        settlements: 0,
      },
    },
    {
      name: 'events that cannot be used are dead-lettered',
      events: [
        stock,
        auction('bid', '03:00', { lotId: 'L' }),
        bid('nowhere', 'b1', 5000),
        lot('L', 'A', units()),
        lot('x'.repeat(241), 'A'),
        prefers('b1', { email: 'a@example.com, b@example.com' }),
      ],
      expect: { stock: { A: level(2, 0, 2) }, deadLetters: 5 },
    },
  ]));

describe('closing', () =>
  testScenarios([
    {
      name: 'the highest bid wins, and a lot settles once',
      events: [
        stock,
        lot('L', 'A', { reservePrice: 5005 }),
        deposit('b1', 9000),
        bid('L', 'b1', 5005),
        bid('L', 'b2', 4500, '04:00'),
        afterTheEnd,
        close('L', '1d 12:05'),
        withdrawn('L'),
      ],
      expect: {
        stock: { A: level(2, 1, 1) },
        settlements: 1,
        outcomes: ['L/A reserved'],
        notifications: ['lot_sold', 'lot_won'],
        bidders: { b1: { deposit: { EUR: 3995 } } },
        lots: {
          L: {
            status: 'sold',
            winner: 'b1',
            price: 5005,
            escrow: 'held',
            amountDue: 5005,
            depositApplied: 5005,
            platformFee: 501,
            sellerPayout: 4504,
            orderId: 'L',
            closedAt: at('1d 12:05'),
            assets: unit('sold_pending_shipment'),
          },
        },
      },
    },
    {
      name: 'the earlier of two equal bids wins, whichever arrives first',
      events: [
        stock,
        lot('L', 'A'),
        bid('L', 'b1', 5000, '04:00'),
        bid('L', 'b2', 5000),
        bid('L', 'b3', 5000),
        afterTheEnd,
      ],
      expect: { lots: { L: { winner: 'b2' } } },
    },
    {
      name: 'a bid counts from the start price up, until the end, and not from the seller',
      events: [
        stock,
        lot('L', 'A'),
        lot('M', 'A'),
        bid('L', 'b1', 999),
        bid('L', 'seller', 5000),
        bid('L', 'b2', 5000, '1d 12:01'),
        bid('M', 'b1', 1000, '1d 12:00'),
        afterTheEnd,
      ],
      expect: { lots: { L: { status: 'no_sale' }, M: { status: 'sold', price: 1000 } } },
    },
    {
      name: 'an unmet reserve releases the asset',
      events: [stock, lot('L', 'A', { reservePrice: 5001 }), bid('L', 'b1', 5000), afterTheEnd],
      expect: {
        stock: { A: level(2, 0, 2) },
        lots: { L: { status: 'no_sale', winner: null } },
        notifications: ['lot_unsold'],
      },
    },
    {
      name: 'an outside close ends the lot at once',
      events: [stock, lot('L', 'A'), bid('L', 'b1', 5000), close('L'), bid('L', 'b2', 9000, '05:00'), afterTheEnd],
      expect: { lots: { L: { status: 'sold', winner: 'b1', price: 5000 } }, settlements: 1 },
    },
    {
      name: "a buyer's premium is part of what the deposit must cover",
      config: { auctions: { fees: [{ name: 'premium', payer: 'buyer', percent: 12.5 }] } },
      events: [stock, lot('L', 'A'), deposit('b1', 5000), bid('L', 'b1', 5000), afterTheEnd],
      expect: {
        lots: {
          L: { escrow: 'pending_deposit', amountDue: 5625, fees: [{ name: 'premium', payer: 'buyer', amount: 625 }] },
        },
      },
    },
    {
      name: 'a party who asks for no notifications gets none, and older preferences do not undo that',
      events: [
        prefers('seller', { realtime: false }, '02:00'),
        prefers('seller', { realtime: true }),
        stock,
        lot('L', 'A'),
        bid('L', 'b1', 5000),
        afterTheEnd,
      ],
      expect: { notifications: ['lot_won'] },
    },
  ]));

describe('relisting', () =>
  testScenarios([
    {
      name: 'a relist keeps the asset off sale, starts with no bids, and can sell',
      config: relists(1),
      events: [
        stock,
        lot('L', 'A', { reservePrice: 5000 }),
        bid('L', 'b1', 4999),
        afterTheEnd,
        deposit('b2', 5000),
        bid('L/1', 'b2', 5000, '1d 12:05'),
        close('L/1'),
      ],
      expect: {
        stock: { A: level(2, 1, 1) },
        outcomes: ['L/1/A reserved'],
        topics: { 'availability.web': { length: 2 } },
        lots: { L: { status: 'no_sale', relistedAs: 'L/1' }, 'L/1': { status: 'sold', winner: 'b2' } },
      },
    },
    {
      name: 'each relist runs as long as the first, and the last releases the asset',
      config: relists(2),
      events: [stock, lot('L', 'A', { occurredAt: at('23:00') }), afterTheEnd, now('2d 01:15'), now('2d 14:15')],
      expect: {
        stock: { A: level(2, 0, 2) },
        settlements: 3,
        lots: {
          'L/1': { endsAt: at('2d 01:05') },
          'L/2': { endsAt: at('2d 14:15'), status: 'no_sale', relistedAs: null },
        },
      },
    },
    {
      name: "a relist passes over a seller's own lot id, and a seller cannot take a relist's",
      config: relists(1),
      events: [stock, lot('L', 'A'), lot('L/1', 'A', { endsAt: at('9d 00:00') }), afterTheEnd, lot('L/2', 'A')],
      expect: {
        stock: { A: level(2, 2, 0) },
        lots: { L: { relistedAs: 'L/2' }, 'L/1': { endsAt: at('9d 00:00') } },
        deadLetters: 1,
      },
    },
  ]));
