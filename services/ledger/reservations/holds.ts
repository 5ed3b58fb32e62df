import { type Rows, rowKey } from '../../../runtime/table';
import { auctionsInbox } from '../../../schemas/messages/auctions';
import { orderKey, ordersInbox } from '../../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../../schemas/values';
import type { Ledger } from '../ledger';
import type { Sku } from '../stock/sku';
import { coverOf, servingPositions } from './allocation';
import { Booker } from './booker';
import type { Parking, Waiter } from './parking';
import { holdTable, type Part } from './reservation';
import type { Reservations } from './reservations';

/** The assets of lots. They pass between a hold and an order with no entry, so they are never free in between. */
export class Holds {
  private readonly rows: Rows<Part[]>;

  constructor(
    private readonly ledger: Ledger,
    private readonly parking: Parking,
    private readonly reservations: Reservations,
  ) {
    this.rows = ledger.context.rows(holdTable);
  }

  hold(sku: Sku, holdId: string, units: number): void {
    const { settings, loggedAt } = this.ledger.context;
    if (this.rows.get(rowKey(holdId, sku.name))) this.answer(sku, holdId, true);
    else if (units <= coverOf(servingPositions(sku.row, undefined), settings).free) this.grant(sku, holdId, units);
    else this.parking.park(waiter(sku, holdId), units, loggedAt);
  }

  grant(sku: Sku, holdId: string, units: number): void {
    const held: Part[] = [];
    this.booker(sku, holdId).reserve(held, units);
    this.rows.put(rowKey(holdId, sku.name), held);
    this.answer(sku, holdId, true);
  }

  answer(sku: Sku, holdId: string, held: boolean): void {
    this.parking.unpark(waiter(sku, holdId));
    this.ledger.context.sendTo(auctionsInbox, 0, { type: 'assetsAnswer', holdId, sku: sku.name, held });
  }

  release(sku: Sku, holdId: string): void {
    this.parking.unpark(waiter(sku, holdId));
    this.booker(sku, holdId).release(this.take(sku, holdId), Infinity);
  }

  adopt(sku: Sku, holdId: string, orderId: string): void {
    const order = { channel: AUCTION_CHANNEL, orderId };
    const row = this.reservations.get(sku, order);
    row.held.push(...this.take(sku, holdId));
    this.reservations.put(sku, order, row);
  }

  handBack(sku: Sku, holdId: string, orderId: string): void {
    const order = { channel: AUCTION_CHANNEL, orderId };
    const row = this.reservations.get(sku, order);
    if (row.held.length > 0) this.rows.put(rowKey(holdId, sku.name), row.held.splice(0));
    this.reservations.put(sku, order, row);
    this.ledger.context.send(ordersInbox, orderKey(AUCTION_CHANNEL, orderId), { type: 'handedBack', orderId });
  }

  private take(sku: Sku, holdId: string): Part[] {
    const key = rowKey(holdId, sku.name);
    const held = this.rows.get(key);
    if (held) this.rows.delete(key);
    return held ?? [];
  }

  private booker(sku: Sku, holdId: string): Booker {
    const why = {
      cause: 'auction',
      reference: holdId,
      reason: null,
      occurredAt: this.ledger.context.loggedAt,
    } as const;
    return new Booker(this.ledger, sku, undefined, why);
  }
}

function waiter(sku: Sku, holdId: string): Waiter {
  return { sku: sku.name, channel: AUCTION_CHANNEL, orderId: holdId, claim: null };
}
