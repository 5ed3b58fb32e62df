/** Keeps the states that a shop has reported. `progress/quantities.ts` works out what they mean for each line. */
import { createHash } from 'node:crypto';
import { sum } from '../../../domain/sum';
import { rowKey } from '../../../runtime/table';
import type { EventMovement, OrderEventMessage } from '../../../schemas/messages/orders';
import { newLine, type Order, type OrderState, type Update, WHOLE_ORDER } from '../order';
import { namedStates } from '../progress/quantities';
import { entrySize, grow, type Recorded, stateSize } from './size';

type StateEvent = OrderEventMessage;

/** Older states only say what a shipment with no lines took. This is some 1,000 states of two lines, or 3,000 lines. */
const MAX_HISTORY_SIZE = 300_000;

export function digestOf({ occurredAt, lines, movements, paid, expiresAt }: StateEvent): string {
  const content = JSON.stringify([occurredAt, lines, movements, paid, expiresAt]);
  return createHash('sha256').update(content).digest('base64').slice(0, 16);
}

/** Adds a state that has not been seen before, dated `at`. Of two with one time, the later arrival stands. */
export function addState(order: Order, event: StateEvent, at: number, loggedAt: number, result: Recorded): void {
  const digest = digestOf(event);
  if (order.states.some((known) => known.digest === digest)) return;
  const lines = new Map(order.lines.map((line) => [rowKey(line.lineId, line.sku), line]));
  for (const { lineId, sku } of event.lines) {
    const id = lineId ?? sku;
    if (id !== null && sku !== null && !lines.has(rowKey(id, sku))) lines.set(rowKey(id, sku), newLine(id, sku));
  }
  const unknown = [...lines.values()].slice(order.lines.length);
  if (
    !grow(
      order,
      sum(unknown, ({ lineId, sku }) => entrySize(lineId, sku)),
      result,
    )
  )
    return;
  order.lines.push(...unknown);

  const state: OrderState = {
    at,
    digest,
    lines: event.lines.map(({ lineId, sku, quantity }) => ({ lineId, sku, quantity })),
    movements: event.movements.flatMap((movement) => updatesOf(movement, event.restock, loggedAt)),
    paid: event.paid,
    expiresAt: event.expiresAt,
  };
  order.states = [...order.states, state].sort((a, b) => a.at - b.at);
  if (order.states.at(-1) === state) order.buyer = event.buyer ?? order.buyer;
  for (const older of order.states.slice(0, -1)) older.movements = [];
  forgetOldStates(order);
}

function updatesOf({ lines, ...movement }: EventMovement, restock: boolean, loggedAt: number): Update[] {
  const common = { ...movement, movedAt: Math.min(movement.at, loggedAt), trusted: false };
  if (lines.length === 0) return [{ ...common, ...WHOLE_ORDER, restock }];
  return lines.map((line) => ({ ...common, ...line, restock: true }));
}

/** The first state is kept, as it says when the order was placed. */
function forgetOldStates(order: Order): void {
  const between = order.states.slice(1, -1);
  let excess = sum(between, ({ lines }) => stateSize(lines)) - MAX_HISTORY_SIZE;
  if (excess <= 0) return;
  // A line may have its SKU from a state that is about to go.
  order.states = namedStates(order);
  while (excess > 0) excess -= sum(order.states.splice(1, 1), ({ lines }) => stateSize(lines));
}
