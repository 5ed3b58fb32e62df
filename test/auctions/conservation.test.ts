import fc from 'fast-check';
import { readAll } from '../../runtime/log/read';
import { Sandbox } from '../../sandbox/sandbox';
import { type Report, reportOf } from '../../sandbox/simulation-report';
import { DAY_MS } from '../../schemas/values';
import { lot, outbound } from '../support/auction-events';
import { at, auction, BASE_SETTINGS, count } from '../support/scenario';

const SHELF = { A: 8, B: 3 };
const START = Date.parse(at('02:00'));
const auctions = {
  topUpDays: 2,
  strikeLimit: 2,
  relistLimit: 1,
  commissionMinimum: 150,
  commissionTiers: [{ above: 2000, percent: 3.33 }],
  fees: [
    { name: 'premium', payer: 'buyer', percent: 12.5 },
    { name: 'handling', payer: 'seller', flat: 900 },
  ],
};

const kinds = ['list', 'list', 'bid', 'bid', 'deposit', 'top-up', 'close', 'withdraw', 'ship', 'cancel'];
const action = fc.record({
  kind: fc.constantFrom(...kinds),
  pick: fc.nat(99),
  bidder: fc.constantFrom('ann', 'bob', 'cy'),
  amount: fc.integer({ min: 900, max: 4000 }),
  partial: fc.boolean(),
  repeated: fc.boolean(),
});
/** A round's actions reach the log together, so they race. A service may be down for the round. */
const round = fc.record({
  actions: fc.array(action, { minLength: 3, maxLength: 8 }),
  days: fc.nat(2),
  down: fc.constantFrom(null, null, 'auctions', 'orders', 'ledger'),
});

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Turns actions into events that fit the lots so far, and remembers every payment. */
class Players {
  readonly payments = new Map<string, { amount: number; copies: number }>();
  private readonly listed = new Map<string, number>();
  private readonly shipped = new Set<string>();
  private ids = 0;

  eventsOf({ kind, pick, bidder, amount, partial, repeated }, lots: Report['lots'], now: number) {
    const time = new Date(now).toISOString();
    const eventId = `e${++this.ids}`;
    const oneOf = (ids) => ids[pick % ids.length] ?? 'unknown';
    const anyLot = oneOf([...new Set([...Object.keys(lots), ...this.listed.keys()])].slice(-4));
    const wonLot = oneOf(Object.keys(lots).filter((id) => lots[id].orderId));
    const lines = partial ? [['A', 1]] : undefined;
    const payment = (type, fields) => {
      this.payments.set(eventId, { amount, copies: repeated ? 2 : 1 });
      return [auction(type, time, { eventId, amount, ...fields })];
    };
    const events = {
      list: () => {
        const assets = [{ sku: 'A', quantity: 1 + (pick % 2) }, ...(partial ? [{ sku: 'B', quantity: 1 }] : [])];
        this.listed.set(eventId, sum(assets.map(({ quantity }) => quantity)));
        const endsAt = new Date(now + DAY_MS).toISOString();
        const opening = auction('bid', time, { eventId, lotId: eventId, bidder, amount });
        return [lot(eventId, 'A', { assets, occurredAt: time, endsAt, reservePrice: 1200 }), opening];
      },
      bid: () => [auction('bid', time, { eventId, lotId: anyLot, bidder, amount })],
      deposit: () => payment('deposit', { bidder, currency: 'EUR' }),
      'top-up': () => payment('topped_up', { lotId: partial ? anyLot : wonLot }),
      close: () => [auction('close', time, { lotId: anyLot })],
      withdraw: () => [auction('withdrawn', time, { lotId: anyLot })],
      cancel: () => (wonLot === 'unknown' ? [] : [outbound('cancelled', wonLot, time, lines)]),
      ship: () => {
        if (wonLot === 'unknown' || this.shipped.has(wonLot)) return [];
        this.shipped.add(wonLot);
        return [outbound('shipped', wonLot, time, lines)];
      },
    }[kind]();
    return repeated ? [...events, ...events] : events;
  }

  /** A payment is in Stockline's hands unless every copy of it was dead-lettered. */
  paidIn(deadLetters: string[]) {
    const refusals = (eventId) => deadLetters.filter((letter) => JSON.parse(letter).eventId === eventId).length;
    return sum([...this.payments].map(([eventId, { amount, copies }]) => (refusals(eventId) < copies ? amount : 0)));
  }

  unitsListed(lotId: string) {
    return this.listed.get(lotId);
  }
}

function expectConserved({ lots, bidders, stock }: Report, players: Players, deadLetters: string[]) {
  const all = Object.values(lots);
  const deposits = Object.values(bidders).map(({ deposit }) => deposit.EUR ?? 0);
  const withLots = all.flatMap((it) =>
    it.escrow === 'held' ? [it.sellerPayout, it.platformFee, ...it.fees.map(({ amount }) => amount)] : [it.paid],
  );
  expect(sum([...deposits, ...withLots])).toBe(players.paidIn(deadLetters));
  expect(Math.min(0, ...deposits, ...withLots)).toBe(0);

  for (const { lotId, assets } of all.filter((it) => players.unitsListed(it.lotId))) {
    expect(sum(assets.map(({ quantity }) => quantity))).toBe(players.unitsListed(lotId));
  }
  const assets = all.flatMap((it) => it.assets);
  for (const [sku, shelf] of Object.entries(SHELF)) {
    const units = (...states) =>
      sum(assets.map((it) => (it.sku === sku && states.includes(it.state) ? it.quantity : 0)));
    const expected = { onHand: shelf - units('shipped'), reserved: units('listed', 'sold_pending_shipment') };
    expect(stock[sku]).toMatchObject(expected);
  }
}

async function deadLettersOf({ connection }: Sandbox) {
  const letters = [];
  for await (const { records } of readAll(connection, 'dead-letters', 0))
    letters.push(...records.map((it) => `${it.value}`));
  return letters;
}

test('money always sums to what was paid in, and every asset is in exactly one state', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(round, { minLength: 6, maxLength: 10 }), async (rounds) => {
    const sandbox = await Sandbox.start({ settings: { ...BASE_SETTINGS, auctions }, now: START, partitions: 2 });
    try {
      await sandbox.send(...Object.entries(SHELF).map(([sku, units]) => count(sku, units, '01:00')));
      const players = new Players();
      let lots: Report['lots'] = {};
      for (const { actions, days, down } of rounds) {
        if (down) await sandbox.stopServices(down);
        await sandbox.send(...actions.flatMap((it) => players.eventsOf(it, lots, sandbox.clock.now())));
        await sandbox.setTime(sandbox.clock.now() + days * DAY_MS + 1000);
        if (down) await sandbox.startServices(down);
        const report = await sandbox.run(reportOf(sandbox.connection));
        expectConserved(report, players, await sandbox.run(deadLettersOf(sandbox)));
        lots = report.lots;
        for (const { status, escrow } of Object.values(lots)) seen.add(`${status} ${escrow}`);
      }
    } finally {
      await sandbox.close();
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 20, endOnFailure: true });
  expect([...seen].sort()).toEqual([
    'defaulted cancelled',
    'no_sale cancelled',
    'no_sale null',
    'open null',
    'refused null',
    'sold held',
    'sold pending_deposit',
    'withdrawn null',
  ]);
});
