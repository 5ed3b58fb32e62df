import { isDeepStrictEqual } from 'node:util';
import { tooFarAhead } from '../../../domain/arrival';
import { withOtherLinesBooked } from '../../../domain/bad-lines';
import { groupBy } from '../../../runtime/collections';
import type { OrderEventMessage as OrderEvent } from '../../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../../schemas/values';
import type { Effect } from '../effect';
import { beginMerges } from '../merges';
import { type Amendment, type Line, newLine, type Order, RELEASE_REFERENCE, type Update, WHOLE_ORDER } from '../order';
import { nameOf } from '../progress/naming';
import { ANNOUNCEMENT_MS } from '../progress/returns';
import { entrySize, grow, type Recorded } from './size';
import { addState, digestOf } from './states';

/**
 * Adds what an event says to its order. Every merge here is commutative and idempotent, so the same events leave the
 * same facts in whatever order, and however often, they come. Returns whether it said anything new.
 */
export function recordEvent(order: Order, event: OrderEvent, loggedAt: number, effects: Effect[]): boolean {
  const result: Recorded = { changed: false, faults: [...event.faults] };
  const latest = event.movements.reduce((time, { at }) => Math.max(time, at), event.occurredAt);
  const ahead = tooFarAhead(latest, loggedAt);
  // An event that is dated ahead would beat every real one. But to refuse a new order would leave sold units on sale.
  if (ahead === null || order.lines.length + order.states.length === 0) {
    const arrived = Math.min(event.occurredAt, loggedAt);
    result.changed = recordTerms(order, event);
    addFacts(order, event, ahead === null ? event.occurredAt : arrived, loggedAt, result);
    askForWarehouse(order, event, arrived, result);
    beginMerges(order, event.replaces, arrived, result, effects);
  } else if (!isRepeat(order, event)) result.faults.push(ahead);
  if (result.faults.length > 0) effects.push({ type: 'deadLetter', cause: causeOf(event, result.faults) });
  return result.changed;
}

/** The relay has left the lines of its own faults out of the event. */
function causeOf(event: OrderEvent, faults: readonly string[]): string {
  const taken = event.lines.length - (faults.length - event.faults.length);
  const onlyLines = faults.every((fault) => fault.startsWith('line '));
  return onlyLines && taken > 0 ? withOtherLinesBooked(faults.join('; ')) : faults.join('; ');
}

function addFacts(order: Order, event: OrderEvent, at: number, loggedAt: number, result: Recorded): void {
  const { kind } = event;
  if (kind === 'placed') placeLines(order, event, at, result);
  else if (kind === 'state') addState(order, event, at, loggedAt, result);
  else if (kind === 'amended') {
    addAmendment(
      order,
      { at, lines: event.lines.map(({ lineId, sku, quantity }) => ({ lineId, sku, quantity })) },
      result,
    );
  } else if (kind !== 'paid') {
    const { reference, warehouse, restock } = event;
    const trusted = event.trusted && at + ANNOUNCEMENT_MS > loggedAt;
    const movedAt = Math.min(at, loggedAt);
    // An event names each line once, so only an earlier delivery can hold a repeat.
    const delivered = new Map<string, Update>();
    for (const known of order.updates)
      if (isSameEvent(known, { kind, reference, at })) delivered.set(nameOf(known), known);
    for (const line of event.lines.length > 0 ? event.lines : [WHOLE_ORDER]) {
      const { lineId, sku, quantity, unsellable } = line;
      const update = { kind, reference, at, movedAt, lineId, sku, quantity, warehouse, restock, trusted, unsellable };
      addUpdate(order, delivered.get(nameOf(line)), update, result);
    }
  }
}

/** An operator's release. It is dated after every line, whatever the channel's clock said of them. */
export function cancelEverything(order: Order, commandId: string, now: number): void {
  const reference = RELEASE_REFERENCE + commandId;
  if (order.updates.some((update) => update.reference === reference)) return;
  const changedAt = Math.max(now, order.amendments.at(-1)?.at ?? 0, order.states.at(-1)?.at ?? 0);
  const at = order.lines.reduce((latest, { steps }) => Math.max(latest, steps.at(-1)?.at ?? 0), changedAt);
  order.updates.push({
    kind: 'cancelled',
    reference,
    at,
    movedAt: now,
    ...WHOLE_ORDER,
    warehouse: null,
    restock: true,
    trusted: false,
  });
}

/** Whether a `placed` or a `state` only says again what has been taken. */
function isRepeat(order: Order, event: OrderEvent): boolean {
  const digest = digestOf(event);
  if (event.kind === 'state') return order.states.some((known) => known.digest === digest);
  const placed = new Map<string | null, number | undefined>(
    order.lines.map(({ lineId, steps }) => [lineId, steps.at(-1)?.quantity]),
  );
  return (
    event.kind === 'placed' &&
    event.lines.every(({ lineId, sku, quantity }) => quantity <= (placed.get(lineId ?? sku) ?? 0))
  );
}

function recordTerms(order: Order, event: OrderEvent): boolean {
  const { buyer, orderNumber, accepted, paid, placedUnpaid, expiresAt } = order;
  order.buyer ??= event.buyer;
  order.orderNumber ??= event.orderNumber;
  order.accepted ||= event.accepted;
  // Only the auctions service knows when a lot is paid for.
  order.paid ||= event.kind === 'paid' && order.channel !== AUCTION_CHANNEL;
  if (event.kind === 'placed') {
    order.paid ||= event.paid === true;
    order.placedUnpaid ||= event.paid === false;
    if (event.expiresAt !== null) order.expiresAt = Math.max(expiresAt ?? event.expiresAt, event.expiresAt);
  }
  const named = buyer !== order.buyer || orderNumber !== order.orderNumber;
  const payment = paid !== order.paid || placedUnpaid !== order.placedUnpaid || expiresAt !== order.expiresAt;
  return named || payment || accepted !== order.accepted;
}

function askForWarehouse(order: Order, { kind, warehouse }: OrderEvent, at: number, result: Recorded): void {
  if (warehouse === null || (kind !== 'placed' && kind !== 'state')) return;
  const known = order.warehouse;
  if (known && (known.at > at || (known.at === at && known.name <= warehouse))) return;
  order.warehouse = { name: warehouse, at };
  result.changed = true;
}

function placeLines(order: Order, event: OrderEvent, at: number, result: Recorded): void {
  const placed = groupBy<Line, string | null>(order.lines, ({ lineId }) => lineId);
  // Only a state can swap a line's product, so a `placed` that names another must be from before it.
  const maySwap = at <= (order.states.at(-1)?.at ?? -1);
  for (const { lineId, sku, quantity } of event.lines) {
    const id = lineId ?? sku;
    const sameId = placed.get(id) ?? [];
    const known = sameId.findLast((line) => line.sku === (sku ?? line.sku));
    if (known) addStep(order, known, { quantity, at }, result);
    else if (id === null || sku === null) result.faults.push(`line ${id} needs a sku`);
    else if (sameId[0] && !maySwap) result.faults.push(`line ${id} is for ${sameId[0].sku}, not ${sku}`);
    else if (grow(order, entrySize(id, sku), result)) {
      const line = newLine(id, sku, [{ quantity, at }]);
      order.lines.push(line);
      placed.set(id, [line]);
    }
  }
}

function addStep(order: Order, line: Line, step: Line['steps'][number], result: Recorded): void {
  if (line.steps.some(({ quantity, at }) => quantity >= step.quantity && at <= step.at)) return;
  if (!grow(order, entrySize(), result)) return;
  const others = line.steps.filter(({ quantity, at }) => quantity > step.quantity || at < step.at);
  line.steps = [...others, step].sort((a, b) => a.at - b.at);
}

function addAmendment(order: Order, amendment: Amendment, result: Recorded): void {
  const text = JSON.stringify(amendment);
  if (order.amendments.some((known) => JSON.stringify(known) === text) || !grow(order, entrySize(text), result)) return;
  order.amendments = [...order.amendments, amendment].sort((a, b) => a.at - b.at);
}

function addUpdate(order: Order, known: Update | undefined, update: Update, result: Recorded): void {
  if (!known) {
    if (grow(order, entrySize(update.reference, update.lineId, update.sku, update.warehouse), result))
      order.updates.push(update);
    return;
  }
  const unsellable = Math.max(known.unsellable, update.unsellable);
  const sellable = (each: Update): number => (each.quantity ?? 0) - each.unsellable;
  const merged: Update = {
    ...known,
    at: Math.min(known.at, update.at),
    movedAt: Math.min(known.movedAt, update.movedAt),
    sku: either(known.sku, update.sku),
    quantity: known.quantity === null ? null : Math.max(sellable(known), sellable(update)) + unsellable,
    unsellable,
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
