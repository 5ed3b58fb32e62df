import { isDeepStrictEqual } from 'node:util';
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import type { OrderLine } from '../../schemas/topics/inbound';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { type Amendment, type Line, newLine, type Order, type Update } from './order';
import { nameOf } from './progress/naming';
import { ANNOUNCEMENT_MS } from './progress/returns';

type OrderFacts = OrdersMessageOf<'event'>;
export type Recorded = { changed: boolean; faults: string[] };

const MAX_ORDER_SIZE = 1_000_000;
const ENTRY_SIZE = 80;
const TOO_LARGE = 'the order has reached its limit of about 10,000 lines and updates to lines';

/**
 * Adds what an event says to its order. Every merge here is commutative and idempotent, so the same events leave the
 * same facts in whatever order, and however often, they come.
 */
export function recordEvent(order: Order, event: OrderFacts, loggedAt: number): Recorded {
  const result: Recorded = { changed: recordTerms(order, event), faults: [] };
  const { kind } = event;
  if (kind === 'placed') {
    const placed = new Map<string | null, Line>();
    for (const line of order.lines) placed.set(line.lineId, line);
    for (const line of event.lines) placeLine(order, placed, line, event.occurredAt, result);
  } else if (kind === 'amended') {
    addAmendment(order, { at: event.occurredAt, lines: event.lines }, result);
  } else if (kind !== 'paid') {
    const { reference, occurredAt: at, warehouse, restock } = event;
    const trusted = event.trusted && at + ANNOUNCEMENT_MS > loggedAt;
    const common = { kind, reference, at, movedAt: Math.min(at, loggedAt), warehouse, restock, trusted };
    const lines = event.lines.length > 0 ? event.lines : [{ lineId: null, sku: null, quantity: null }];
    // An event names each line once, so only an earlier delivery can hold a repeat.
    const delivered = new Map<string, Update>();
    for (const known of order.updates) if (isSameEvent(known, common)) delivered.set(nameOf(known), known);
    for (const line of lines) addUpdate(order, delivered.get(nameOf(line)), { ...common, ...line }, result);
  }
  return result;
}

/** An operator's release. It is dated after every line, whatever the channel's clock said of them. */
export function cancelEverything(order: Order, reference: string, now: number): void {
  if (order.updates.some((update) => update.reference === reference)) return;
  const amendedAt = Math.max(now, order.amendments.at(-1)?.at ?? 0);
  const at = order.lines.reduce((latest, { steps }) => Math.max(latest, steps.at(-1)?.at ?? 0), amendedAt);
  const whole = { lineId: null, sku: null, quantity: null, warehouse: null, restock: true, trusted: false };
  order.updates.push({ kind: 'cancelled', reference, at, movedAt: now, ...whole });
}

function recordTerms(order: Order, event: OrderFacts): boolean {
  const { buyer, accepted, paid, expiresAt } = order;
  order.buyer ??= event.buyer;
  order.accepted ||= event.accepted;
  // Only the auctions service knows when a lot is paid for.
  order.paid ||= event.kind === 'paid' && order.channel !== AUCTION_CHANNEL;
  if (event.kind === 'placed' && event.expiresAt !== null) {
    order.expiresAt = Math.max(expiresAt ?? event.expiresAt, event.expiresAt);
  }
  return buyer !== order.buyer || accepted !== order.accepted || paid !== order.paid || expiresAt !== order.expiresAt;
}

function placeLine(
  order: Order,
  placed: Map<string | null, Line>,
  given: Omit<OrderLine, 'restock'>,
  at: number,
  result: Recorded,
): void {
  const { lineId, sku, quantity } = given;
  const id = lineId ?? sku;
  const known = placed.get(id);
  if (known) {
    if (sku !== null && sku !== known.sku) result.faults.push(`line ${id} is for ${known.sku}, not ${sku}`);
    else addStep(order, known, { quantity, at }, result);
  } else if (id === null || sku === null) {
    result.faults.push(`line ${id} needs a sku`);
  } else if (grow(order, id.length + sku.length, result)) {
    const line = newLine(id, sku, [{ quantity, at }]);
    order.lines.push(line);
    placed.set(id, line);
  }
}

function addStep(order: Order, line: Line, step: Line['steps'][number], result: Recorded): void {
  if (line.steps.some(({ quantity, at }) => quantity >= step.quantity && at <= step.at)) return;
  if (!grow(order, 0, result)) return;
  const others = line.steps.filter(({ quantity, at }) => quantity > step.quantity || at < step.at);
  line.steps = [...others, step].sort((a, b) => a.at - b.at);
}

function addAmendment(order: Order, amendment: Amendment, result: Recorded): void {
  const text = JSON.stringify(amendment);
  if (order.amendments.some((known) => JSON.stringify(known) === text) || !grow(order, text.length, result)) return;
  order.amendments = [...order.amendments, amendment].sort((a, b) => a.at - b.at);
}

function addUpdate(order: Order, known: Update | undefined, update: Update, result: Recorded): void {
  if (!known) {
    const texts = [update.reference, update.lineId, update.sku, update.warehouse];
    if (grow(order, texts.join('').length, result)) order.updates.push(update);
    return;
  }
  const merged: Update = {
    ...known,
    at: Math.min(known.at, update.at),
    movedAt: Math.min(known.movedAt, update.movedAt),
    sku: either(known.sku, update.sku),
    quantity: known.quantity === null ? null : Math.max(known.quantity, update.quantity ?? 0),
    warehouse: either(known.warehouse, update.warehouse),
    restock: known.restock && update.restock,
    trusted: known.trusted || update.trusted,
  };
  result.changed ||= !isDeepStrictEqual(known, merged);
  Object.assign(known, merged);
}

function isSameEvent(a: Update, b: Pick<Update, 'kind' | 'reference' | 'at'>): boolean {
  return a.kind === b.kind && a.reference === b.reference && (a.reference !== null || a.at === b.at);
}

/** Chooses between two deliveries that disagree, without regard to which came first. */
function either(a: string | null, b: string | null): string | null {
  return a === null || (b !== null && b < a) ? b : a;
}

/** Accounts for one more entry, unless the order is full. */
function grow(order: Order, textLength: number, result: Recorded): boolean {
  const size = order.size + ENTRY_SIZE + textLength;
  if (size > MAX_ORDER_SIZE) {
    if (!result.faults.includes(TOO_LARGE)) result.faults.push(TOO_LARGE);
    return false;
  }
  order.size = size;
  result.changed = true;
  return true;
}
