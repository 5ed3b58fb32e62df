import { Expectations } from './expectations';
import { entriesIn } from './ledger-entries';
import type { Live } from './live';

export type Check = 'lost' | 'doubled' | 'oversold' | 'refunded' | 'versions' | 'figures' | 'balances' | 'auctions';
export type Finding = { check: Check | 'drain' | 'leak' | 'crash'; message: string };

export type Ending = {
  /** The settings that were applied last. */
  settings: { channels: object; buffer: { minUnits: number } };
  /** Every timer that was due by this time has had the chance to fire, and no other is near. */
  now: number;
  /** When the clock last landed from a jump. A short line waits 15 minutes at most, so an older one may be refused. */
  jumpedTo: number;
};

const ON_HAND = { RESTOCK: 1, RETURN: 1, ADJUST: 1, FULFILL: -1 };
const RESERVED = { RESERVE: 1, RELEASE: -1, FULFILL: -1 };

class Sums extends Map<string, number> {
  of(key: string): number {
    return this.get(key) ?? 0;
  }

  add(key: string, amount: number): void {
    this.set(key, this.of(key) + amount);
  }
}

/** Compares what went in with what came out. It shares no code with the product, and is told nothing of the faults. */
export class Auditor {
  readonly expected = new Expectations();
  private readonly findings: Finding[] = [];
  /** By `sku/warehouse`. */
  private readonly onHand = new Sums();
  private readonly reserved = new Sums();
  /** By SKU. */
  private readonly free = new Sums();
  private readonly bookings = new Sums();
  /** These three are by `holder sku`, where the holder is an order or a lot. */
  private readonly held = new Sums();
  private readonly overdrawn = new Set<string>();
  private readonly outcomes = new Map<string, string[]>();
  private readonly figures = new Map<string, { version: number; available: number }>();
  private readonly settlements = new Map<string, string[]>();
  private readonly deadLetters = new Set<string>();

  static topics(settings: Ending['settings']): string[] {
    const figures = Object.keys(settings.channels).map((channel) => `availability.${channel}`);
    return ['ledger.changes', 'orders.outcomes', 'auction.settlements', 'dead-letters', ...figures];
  }

  /** Give it every committed record of `topics`, with each partition's in order. */
  read(topic: string, bytes: Buffer): void {
    if (topic === 'ledger.changes') {
      for (const entry of entriesIn(bytes)) this.book(entry);
      return;
    }
    const value = JSON.parse(String(bytes));
    if (topic === 'dead-letters') this.deadLetters.add(value.eventId ?? String(bytes));
    else if (topic === 'auction.settlements') push(this.settlements, value.lotId, `${value.status} ${value.escrow}`);
    else if (topic !== 'orders.outcomes') this.readFigure(value);
    else push(this.outcomes, `${value.channel}/${value.orderId} ${value.sku}`, value.outcome);
  }

  finish(live: Live, ending: Ending): Finding[] {
    this.checkStock();
    this.checkOrders(ending);
    this.checkLots(live, ending);
    this.checkBalances(live);
    this.checkFigures(ending);
    return this.findings;
  }

  private book({ sku, warehouse, type, quantity, cause, reference, reason }): void {
    const [onHand, reserved] = [(ON_HAND[type] ?? 0) * quantity, (RESERVED[type] ?? 0) * quantity];
    this.onHand.add(`${sku}/${warehouse}`, onHand);
    this.reserved.add(`${sku}/${warehouse}`, reserved);
    this.free.add(sku, onHand - reserved);
    if (cause === 'increment' && reason !== 'already in a count') this.bookings.add(reference, 1);
    if (reserved === 0) return;
    const key = `${reference} ${sku}`;
    // A sale hands the lot's units to its order, which is no new promise.
    this.held.add(key.replace(/^auction\//, ''), reserved);
    if (reserved > 0 && this.free.of(sku) < 0) this.overdrawn.add(key);
  }

  private readFigure({ channel, sku, version, available, delta }): void {
    const key = `${channel} ${sku}`;
    const last = this.figures.get(key) ?? { version: 0, available: 0 };
    this.same('versions', `the version of ${key} after ${last.version}`, version, last.version + 1);
    this.same('versions', `the delta of ${key} in version ${version}`, delta, available - last.available);
    this.figures.set(key, { version, available });
  }

  private checkStock(): void {
    const { increments, unusable } = this.expected;
    for (const id of increments.keys()) this.once(`the bookings of increment ${id}`, this.bookings.of(id));
    for (const id of unusable) this.same('lost', `whether ${id} is a dead letter`, this.deadLetters.delete(id), true);
    for (const letter of this.deadLetters) this.report('lost', `good input became a dead letter: ${letter}`);
    const levels = this.expected.onHand();
    for (const position of new Set([...levels.keys(), ...this.onHand.keys()])) {
      this.same('balances', `on hand at ${position}`, this.onHand.of(position), levels.get(position) ?? 0);
    }
  }

  private checkOrders({ now, jumpedTo }: Ending): void {
    for (const [order, lines] of this.expected.orders) {
      for (const { sku, quantity, ending, placedAt, expiresAt } of lines) {
        const key = `${order} ${sku}`;
        const outcomes = this.outcomes.get(key) ?? [];
        const [outcome] = outcomes;
        const open = ending === 'paid' || (ending === null && !(expiresAt <= now));
        // A line that ends while it waits for stock needs no answer.
        if (open || outcome) this.once(`the outcomes of ${key} (${outcomes})`, outcomes.length);
        this.holds(key, open && outcome !== 'rejected' ? quantity : 0);
        // A shipment takes what it ships whether or not the book has it.
        if (outcome === 'reserved' && ending !== 'shipped') this.wasFree(key);
        if (outcome === 'rejected' && order.includes('covered') && placedAt >= jumpedTo) {
          this.report('refunded', `${key} was rejected, although its stock reached the log before it`);
        }
      }
    }
  }

  private checkLots({ lots, bidders }: Live, { now }: Ending): void {
    const money = new Sums();
    for (const [lotId, { assets, closed, endsAt, best }] of this.expected.lots) {
      const lot = lots.get(lotId);
      this.once(`the listings of ${lotId}`, lot ? 1 : 0);
      if (!lot) continue;
      const ended = closed || endsAt <= now;
      const result = !ended ? 'open' : best ? `sold to ${best.bidder} for ${best.amount}` : 'no_sale';
      const found = lot.status === 'sold' ? `sold to ${lot.winner} for ${lot.price}` : lot.status;
      if (found !== 'refused') this.same('auctions', `the result of ${lotId}`, found, result);
      const settlements = this.settlements.get(lotId) ?? [];
      if (new Set(settlements).size < settlements.length) this.report('doubled', `${lotId} settled as ${settlements}`);
      if (ended && found !== 'refused') {
        this.same('lost', `the last settlement of ${lotId}`, settlements.at(-1), `${lot.status} ${lot.escrow}`);
      }
      for (const { sku, quantity } of assets) {
        this.holds(`${lotId} ${sku}`, ['open', 'sold'].includes(lot.status) ? quantity : 0);
        this.wasFree(`${lotId} ${sku}`);
      }
      if (lot.winner) money.add(lot.winner, lot.paid);
    }
    for (const [bidder, deposited] of this.expected.deposits) {
      const kept = money.of(bidder) + (bidders.get(bidder)?.deposit.EUR ?? 0);
      this.same('auctions', `the money of ${bidder}, on file or in escrow,`, kept, deposited);
    }
  }

  private checkBalances({ stock, history }: Live): void {
    for (const [source, positions] of Object.entries({ ledger: stock, changelog: history })) {
      for (const key of new Set([...positions.keys(), ...this.onHand.keys()])) {
        const { onHand = 0, reserved = 0 } = positions.get(key) ?? {};
        const summed = `${this.onHand.of(key)}/${this.reserved.of(key)}`;
        this.same('balances', `on hand/reserved at ${key} in the ${source}`, `${onHand}/${reserved}`, summed);
      }
    }
  }

  private checkFigures({ settings }: Ending): void {
    for (const [sku, free] of this.free) {
      // An order alone publishes nothing.
      const reported = this.expected.reported.has(sku);
      const listed = this.expected.catalogue.get(sku)?.channels;
      for (const channel of Object.keys(settings.channels)) {
        const offered = !listed || listed.includes(channel);
        const last = this.figures.get(`${channel} ${sku}`)?.available ?? (offered && reported ? 'missing' : 0);
        const due = offered ? Math.max(0, free - settings.buffer.minUnits) : 0;
        this.same('figures', `the last figure for ${sku} on ${channel}`, last, due);
      }
    }
  }

  private holds(key: string, units: number): void {
    const held = this.held.of(key);
    this.same(held > units ? 'doubled' : 'lost', `the reservation of ${key}`, held, units);
  }

  private wasFree(key: string): void {
    if (this.overdrawn.has(key)) this.report('oversold', `${key} was given units that were not free`);
  }

  private once(what: string, times: number): void {
    this.same(times > 1 ? 'doubled' : 'lost', what, times, 1);
  }

  private same(check: Check, what: string, found: unknown, due: unknown): void {
    if (found !== due) this.report(check, `${what}: found ${found}, expected ${due}`);
  }

  private report(check: Check, message: string): void {
    this.findings.push({ check, message });
  }
}

function push(lists: Map<string, string[]>, key: string, item: string): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
}
