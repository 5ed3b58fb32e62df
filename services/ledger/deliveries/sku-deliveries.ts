import { isDeepStrictEqual } from 'node:util';
import { sum } from '../../../domain/sum';
import { type Timer, timer } from '../../../runtime/service';
import { ledgerLive } from '../../../schemas/messages/ledger';
import type { DeliveryMessage, LineProgress, LineState, MovedUnits } from '../../../schemas/messages/ledger-deliveries';
import { DAY_MS, MAX_QUANTITY, MAX_UNITS } from '../../../schemas/values';
import { forgetDifference } from '../counts/count-differences';
import { admit } from '../counts/stock-events';
import { isOnlyNoted } from '../kits/noted-stock';
import type { Ledger } from '../ledger';
import type { Position } from '../stock/position';
import { type Incoming, openPosition, type Sku } from '../stock/sku';
import { type Arrivals, arrivalsOf, arrivedUnits, byDueTime } from './arrivals';
import { movementsOf, noteChanges, rebook } from './movements';
import { type BookedLine, NO_PROGRESS, OVERDUE_AFTER_MS, skuDeliveriesTable } from './tables';

// A SKU's lines of deliveries, in the partition that owns the SKU.

const MAX_LINES = 2000;
/** Each round settles at least one more count, and a position remembers few. */
const MAX_ROUNDS = 8;

type LineName = Readonly<Pick<LineState, 'deliveryId' | 'sku'>>;

export function onDeliveryLine(ledger: Ledger, message: DeliveryMessage<'deliveryLine'>): void {
  const { heldBy, state } = message;
  const lines = linesOf(ledger, heldBy);
  const known = lines.find((line) => isLine(line, message));
  if (!known && (!state || unitsIn(state) === 0)) return;
  const sku = ledger.open(heldBy);
  const { definition } = sku.row;
  const others = lines.filter((line) => line !== known);
  if (definition?.type === 'name') redirect(ledger, sku, message, definition.sku);
  else if (!state) {
    if (known) rebook(ledger, sku, known, []);
    if (known) report(ledger, sku, known, NO_PROGRESS);
    update(ledger, sku, others);
  } else if (!isDeepStrictEqual(state, known?.state) && fits(ledger, sku, state, others)) {
    const line = { movements: [], progress: null, ...known, state };
    const restated = (['announced', 'to', 'dueAt', 'closedAt'] as const).some(
      (field) => state[field] !== known?.state[field],
    );
    update(ledger, sku, [...others, line], restated ? line : null);
  }
}

export function onDeliveryExpired(ledger: Ledger, message: DeliveryMessage<'deliveryExpired'>): void {
  const lines = linesOf(ledger, message.heldBy);
  const others = lines.filter((line) => !isLine(line, message));
  if (others.length < lines.length) update(ledger, ledger.open(message.heldBy, 'never'), others);
}

/** Call it when a SKU's counts have changed, or time has passed. */
export function reviewDeliveries(ledger: Ledger, sku: Sku): void {
  update(ledger, sku, linesOf(ledger, sku.name));
}

/** A SKU that has become another name takes back what it booked, and its deliveries book it on the SKU that it stands for. */
export function redefineDeliveries(ledger: Ledger, sku: Sku): void {
  const { definition, incoming } = sku.row;
  if (!incoming) return;
  const lines = linesOf(ledger, sku.name);
  if (definition?.type === 'name') {
    for (const line of lines.splice(0)) {
      rebook(ledger, sku, line, []);
      redirect(ledger, sku, line.state, definition.sku);
    }
  }
  update(ledger, sku, lines);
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
  update(ledger, sku, lines);
}

/** Brings incoming units on sale as their date nears, and takes them off when they are overdue. */
export function incomingTimer(ledger: Ledger): Timer<unknown> {
  return timer({ table: skuDeliveriesTable, fire: (name) => reviewDeliveries(ledger, ledger.open(name, 'never')) });
}

function linesOf({ context }: Ledger, sku: string): BookedLine[] {
  return context.rows(skuDeliveriesTable).get(sku)?.lines ?? [];
}

function isLine({ state }: BookedLine, { deliveryId, sku }: LineName): boolean {
  return state.deliveryId === deliveryId && state.sku === sku;
}

function unitsIn({ announced, departures, receipts }: LineState): number {
  return announced + sum([...departures, ...receipts], ({ units }) => units);
}

function redirect({ context }: Ledger, { name: heldBy }: Sku, { deliveryId, sku }: LineName, sameAs: string): void {
  context.send(ledgerLive, deliveryId, { type: 'deliveryRedirect', deliveryId, sku, heldBy, sameAs });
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

/** Books what the lines call for, reports each one's progress, and stores what is incoming. */
function update(ledger: Ledger, sku: Sku, lines: BookedLine[], restated: BookedLine | null = null): void {
  const { context } = ledger;
  sku.row.incoming ??= [];
  lines.sort((a, b) => byDueTime(a.state, b.state));
  const incoming: Incoming[] = [];
  for (const [line, arrivals] of bookArrivals(ledger, sku, lines)) {
    const { to, transfer, announced, dispatched, dueAt, closedAt } = line.state;
    const arrived = arrivedUnits(arrivals);
    const units = closedAt === null ? Math.max(0, announced - arrived) : 0;
    const lost = closedAt === null ? 0 : Math.max(0, dispatched - arrived);
    const progress = { incoming: units, arrived, lost, noted: isOnlyNoted(sku.row.definition) };
    noteChanges(ledger, sku, line, progress, line === restated);
    report(ledger, sku, line, progress);
    if (units === 0) continue;
    const position = sku.row.positions.indexOf(openPosition(sku.row, to, null));
    incoming.push({ position, units, transfer, dueAt, withinDays: daysUntil(dueAt, context.now) });
  }
  const rows = context.rows(skuDeliveriesTable);
  if (lines.length > 0) rows.put(sku.name, { lines, reviewAt: nextReview(incoming) });
  else rows.delete(sku.name);
  sku.row.incoming = lines.length > 0 ? incoming : null;
  sku.changed = true;
  ledger.recounted.delete(sku);
  ledger.stockChanged(sku);
}

function report({ context }: Ledger, { name: heldBy }: Sku, line: BookedLine, progress: LineProgress): void {
  if (isDeepStrictEqual(progress, line.progress)) return;
  line.progress = progress;
  const { deliveryId, sku } = line.state;
  context.send(ledgerLive, deliveryId, { type: 'deliveryProgress', deliveryId, sku, heldBy, progress });
}

/** An arrival that a count holds changes by how much that count rose, so this goes on until no count is restated. */
function bookArrivals(ledger: Ledger, sku: Sku, lines: readonly BookedLine[]): [BookedLine, Arrivals][] {
  for (let round = 1; ; round++) {
    ledger.recounted.delete(sku);
    const shared = arrivalsOf(lines, risesOf(sku, lines));
    for (const [line, arrivals] of shared) rebook(ledger, sku, line, movementsOf(arrivals));
    if (!ledger.recounted.has(sku) || round === MAX_ROUNDS) return shared;
  }
}

/** By how much counts rose, before any of that was booked as an arrival. */
function risesOf({ row }: Sku, lines: readonly BookedLine[]): MovedUnits[] {
  const counted = lines.flatMap(({ movements }) => movements.filter(({ kind }) => kind === 'count'));
  return row.positions.flatMap(({ warehouse, channel, differences }) => {
    if (channel !== null) return [];
    const byTime = new Map<number, number>();
    for (const { at, units } of [...differences, ...counted.filter((each) => each.warehouse === warehouse)])
      byTime.set(at, (byTime.get(at) ?? 0) + units);
    return Array.from(byTime, ([at, units]) => ({ at, warehouse, units })).filter(({ units }) => units > 0);
  });
}

function daysUntil(dueAt: number | null, now: number): number | null {
  return dueAt === null || now >= dueAt + OVERDUE_AFTER_MS ? null : Math.max(1, Math.ceil((dueAt - now) / DAY_MS));
}

function nextReview(incoming: readonly Incoming[]): number | null {
  const times = incoming.flatMap(({ dueAt, withinDays }) => {
    if (dueAt === null || withinDays === null) return [];
    return withinDays === 1 ? dueAt + OVERDUE_AFTER_MS : dueAt - (withinDays - 1) * DAY_MS;
  });
  return times.length > 0 ? Math.min(...times) : null;
}
