import { query } from '../../runtime/query';
import type { OrderName } from '../messages/orders';
import type { OrderEvent } from '../topics/inbound';
import type { Outcome } from '../topics/outbound';
import type { ORDER_STATUSES, StateUnits } from './order-states';

export type StockedUnits = Readonly<{ sku: string; quantity: number }>;

export type OrderLineView = Readonly<{
  lineId: string;
  sku: string;
  ordered: number;
  rejected: number;
  cancelled: number;
  shipped: number;
  /** Reserved, or waiting for the ledger's answer. */
  open: number;
  /** The rejected units that the channel has yet to refund. */
  toRefund: number;
  /** What has become of its units. */
  states: readonly StateUnits[];
  /** Where they are reserved, or were shipped from. */
  warehouses: readonly string[];
  /** What the channel was told when the units were ordered. */
  outcomes: readonly Readonly<{ quantity: number; outcome: Outcome['outcome'] | 'pending' }>[];
  /** What one unit takes of each stocked SKU, for a kit or another name. Empty if untracked, and null for plain stock. */
  parts: readonly StockedUnits[] | null;
  /** Where the open units are reserved. */
  from: readonly (StockedUnits & Readonly<{ warehouse: string }>)[];
  /** For a backorder that a delivery covers, when that is due. */
  promisedAt: string | null;
}>;

export type OrderEventView = Readonly<{
  type: OrderEvent['type'];
  occurredAt: string;
  reference: string | null;
  lineId: string | null;
  sku: string | null;
  /** Null for an event with no lines. */
  quantity: number | null;
  warehouse: string | null;
  /** Whether the newest state lists it. The two accounts of a line are not added. */
  stated: boolean;
}>;

export type LineUnits = Readonly<{ lineId: string; sku: string; quantity: number }>;

export type OrderSummary = Readonly<{
  channel: string;
  orderId: string;
  status: (typeof ORDER_STATUSES)[number];
  placedAt: string | null;
  openUnits: number;
  /** Where they are reserved. */
  warehouses: readonly string[];
  /** The backordered lines that a person is asked to keep or reject. */
  doubted: readonly LineUnits[];
  /** The open lines whose SKU had never been counted when they were ordered. */
  unmatched: readonly LineUnits[];
}>;

export type ResolvedDoubt = Readonly<{
  lineId: string;
  quantity: number;
  verdict: 'keep' | 'reject';
  by: string;
  reason: string;
  at: string;
}>;

export type OrderView = OrderSummary &
  Readonly<{
    orderNumber: string | null;
    /** The warehouse that the order asks for. */
    warehouse: string | null;
    buyer: string | null;
    paid: boolean;
    expiresAt: string | null;
    lines: readonly OrderLineView[];
    /** For each SKU that has any: the units put back on the shelf, and those on sale on a carrier's word. */
    returns: readonly Readonly<{ sku: string; restocked: number; announced: number }>[];
    events: readonly OrderEventView[];
    /** The orders that this one has merged, and the one that has merged it. */
    replaces: readonly string[];
    replacedBy: string | null;
    resolvedDoubts: readonly ResolvedDoubt[];
  }>;

export type OrderPageRequest = Readonly<{
  only: 'open' | 'stranded' | 'doubted' | 'unmatched';
  after: string | null;
  limit: number;
}>;
/** `next` is the `after` of the following page, or null after the last. A page before the last may be short. */
export type OrderPage = Readonly<{ orders: readonly OrderSummary[]; next: string | null }>;

/** `lines` were answered in the last 24 hours, and `conflicts` are those of them that stock could not cover. */
export type OrderHealth = Readonly<{
  open: number;
  stranded: number;
  doubted: number;
  lines: number;
  conflicts: number;
}>;

export const orderQuery = query<OrderName, OrderView | null>('orders', 'order');
export const orderPageQuery = query<OrderPageRequest, OrderPage>('orders', 'order-page');
export const orderHealthQuery = query<null, OrderHealth>('orders', 'order-health');
