import type { LineMessage } from '../../../schemas/messages/ledger-lines';
import type { OrderMessage } from '../../../schemas/messages/ledger-orders';
import { reconcile } from '../feeds/reconcile';
import type { Ledger } from '../ledger';
import type { Sku } from '../stock/sku';
import { sendOpenOrdersToParts } from './defined-skus';
import { onDemand } from './demands';
import { onHold } from './holds';
import { Requests } from './requests';
import { onRoute } from './routing';
import { hasUnassigned, reassign } from './unassigned';

/** The ledger's part in orders and lots. It runs in the partition that owns the SKU, which decides every race. */
export class Reservations {
  readonly requests: Requests;

  constructor(private readonly ledger: Ledger) {
    this.requests = new Requests(ledger);
  }

  handle(message: OrderMessage | LineMessage<'route'>): void {
    const { ledger, requests } = this;
    // A lot that names a SKU does not show that the SKU exists.
    const sku = message.type === 'demand' ? ledger.open(message.demand.sku) : ledger.open(message.sku, 'never');
    if (message.type === 'demand') onDemand(ledger, requests, sku, message);
    else if (message.type === 'route') onRoute(ledger, sku, message);
    else onHold(ledger, requests, sku, message);
    if (mayFreeStock(message)) this.followStock(sku);
    else this.countWaiting(sku);
  }

  /** Call it when a SKU's definition has changed. */
  followDefinition(sku: Sku): void {
    sendOpenOrdersToParts(this.ledger, this.requests, sku);
    this.countWaiting(sku);
  }

  /** Call it when a SKU's stock has changed. Reservations follow the goods, and those who wait are served. */
  followStock(sku: Sku): void {
    if (hasUnassigned(sku.row)) reassign(this.ledger, sku);
    reconcile(this.ledger, sku);
    if (this.requests.count(sku.name) > 0) this.requests.serve(sku);
    this.countWaiting(sku);
  }

  private countWaiting({ name, row }: Sku): void {
    row.parked = this.requests.count(name) + Number(hasUnassigned(row));
  }
}

/** A new order only takes stock, so a rush of them does not look through the queue again and again. */
function mayFreeStock(message: OrderMessage | LineMessage<'route'>): boolean {
  if (message.type !== 'demand') return message.type === 'releaseAssets' || message.type === 'route';
  return !message.first || message.demand.shipments.length + message.demand.replaces.length > 0;
}
