import { isDeepStrictEqual } from 'node:util';
import { sum } from '../../../domain/sum';
import { type Timer, timer } from '../../../runtime/service';
import { ledgerLive } from '../../../schemas/messages/ledger';
import type { DeliveryMessage, LineState } from '../../../schemas/messages/ledger-deliveries';
import { MAX_QUANTITY, MAX_UNITS } from '../../../schemas/values';
import { forgetDifference } from '../counts/count-differences';
import { admit } from '../counts/stock-events';
import type { Ledger } from '../ledger';
import type { Position } from '../stock/position';
import type { Sku } from '../stock/sku';
import { rebook } from './movements';
import { report, review } from './review';
import { type BookedLine, NO_PROGRESS, skuDeliveriesTable } from './tables';

// A SKU's lines of deliveries, in the partition that owns the SKU.

const MAX_LINES = 2000;

type LineName = Readonly<Pick<LineState, 'deliveryId' | 'sku'>>;

export function onDeliveryLine(ledger: Ledger, message: DeliveryMessage<'deliveryLine'>): void {
  const { state } = message;
  const lines = linesOf(ledger, message.sku);
  const known = lines.find((line) => isLine(line, message));
  if (!known && (!state || unitsIn(state) === 0)) return;
  const sku = ledger.open(message.sku);
  const { definition } = sku.row;
  const others = lines.filter((line) => line !== known);
  if (definition?.type === 'name') redirect(ledger, message, definition.sku);
  else if (!state) {
    if (known) rebook(ledger, sku, known, []);
    if (known) report(ledger, known, NO_PROGRESS);
    review(ledger, sku, others);
  } else if (!isDeepStrictEqual(state, known?.state) && fits(ledger, sku, state, others)) {
    const line = { movements: [], progress: null, ...known, state };
    const restated = (['announced', 'to', 'dueAt', 'closedAt'] as const).some(
      (field) => state[field] !== known?.state[field],
    );
    review(ledger, sku, [...others, line], restated ? line : null);
  }
}

export function onDeliveryExpired(ledger: Ledger, message: DeliveryMessage<'deliveryExpired'>): void {
  const lines = linesOf(ledger, message.sku);
  const others = lines.filter((line) => !isLine(line, message));
  if (others.length < lines.length) review(ledger, ledger.open(message.sku, 'never'), others);
}

/** Call it when a SKU's counts have changed, or time has passed. */
export function reviewDeliveries(ledger: Ledger, sku: Sku): void {
  review(ledger, sku, linesOf(ledger, sku.name));
}

/** A SKU that has become another name takes back what it booked, and its deliveries book it on the SKU that it stands for. */
export function redefineDeliveries(ledger: Ledger, sku: Sku): void {
  const { definition, incoming } = sku.row;
  if (!incoming) return;
  const lines = linesOf(ledger, sku.name);
  if (definition?.type === 'name') {
    for (const line of lines.splice(0)) {
      rebook(ledger, sku, line, []);
      redirect(ledger, line.state, definition.sku);
    }
  }
  review(ledger, sku, lines);
}

/** Call it once a count has been undone. What it showed to have arrived is then taken back. */
export function forgetCount(ledger: Ledger, sku: Sku, position: Position, at: number): void {
  forgetDifference(ledger, sku, position, at);
  if (!sku.row.incoming || position.channel !== null) return;
  const lines = linesOf(ledger, sku.name);
  for (const line of lines) {
    const kept = line.movements.filter(
      (each) => each.kind !== 'count' || each.at !== at || each.warehouse !== position.warehouse,
    );
    rebook(ledger, sku, line, kept);
  }
  review(ledger, sku, lines);
}

/** Brings incoming units on sale as their date nears, and takes them off when they are overdue. */
export function incomingTimer(ledger: Ledger): Timer<unknown> {
  return timer({ table: skuDeliveriesTable, fire: (name) => reviewDeliveries(ledger, ledger.open(name, 'never')) });
}

function linesOf({ context }: Ledger, sku: string): BookedLine[] {
  return context.rows(skuDeliveriesTable).get(sku)?.lines ?? [];
}

function isLine({ state }: BookedLine, { deliveryId }: LineName): boolean {
  return state.deliveryId === deliveryId;
}

function unitsIn({ announced, departures, receipts }: LineState): number {
  return announced + sum([...departures, ...receipts], ({ units }) => units);
}

function redirect({ context }: Ledger, { deliveryId, sku }: LineName, sameAs: string): void {
  context.send(ledgerLive, deliveryId, { type: 'deliveryRedirect', deliveryId, sku, sameAs });
}

/** Refuses a line that would take the SKU past a limit. */
function fits(ledger: Ledger, sku: Sku, state: LineState, others: readonly BookedLine[]): boolean {
  const warehouses = [state.to, ...[...state.departures, ...state.receipts].map(({ warehouse }) => warehouse)];
  const positions = warehouses.map((warehouse) => admit(ledger, sku, { warehouse, channel: null }));
  const largest = Math.max(...positions.map((position) => Math.abs(position?.onHand ?? 0)));
  if (others.length >= MAX_LINES)
    ledger.context.refuse(`${sku.name} is on ${MAX_LINES} deliveries, which is the limit`);
  else if (largest + unitsIn(state) + sum(others, (line) => unitsIn(line.state)) > MAX_QUANTITY)
    ledger.context.refuse(`the delivery could take ${sku.name} past the limit of ${MAX_UNITS} units`);
  else return !positions.includes(undefined);
  return false;
}
