import { ledgerLive } from '../../../schemas/messages/ledger';
import type { LineProgress, MovedUnits } from '../../../schemas/messages/ledger-deliveries';
import { DAY_MS } from '../../../schemas/values';
import { isOnlyNoted } from '../kits/noted-stock';
import type { Ledger } from '../ledger';
import { type Incoming, openPosition, type Sku } from '../stock/sku';
import { type Arrivals, arrivalsOf, arrivedUnits, byDueTime } from './arrivals';
import { movementsOf, noteChanges, rebook } from './movements';
import { type BookedLine, OVERDUE_AFTER_MS, skuDeliveriesTable } from './tables';

// Brings a SKU's stock, and what is incoming, in line with its deliveries and its counts.

/** Each round reconciles at least one more count, and a position remembers few. */
const MAX_ROUNDS = 8;
const PROGRESS_FIELDS = ['incoming', 'arrived', 'lost', 'noted'] as const;

/** Books what the lines call for, reports each one's progress, and stores what is incoming. */
export function review(ledger: Ledger, sku: Sku, lines: BookedLine[], restated: BookedLine | null = null): void {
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
    report(ledger, line, progress);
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

export function report({ context }: Ledger, line: BookedLine, progress: LineProgress): void {
  if (PROGRESS_FIELDS.every((field) => progress[field] === line.progress?.[field])) return;
  line.progress = progress;
  const { deliveryId, sku } = line.state;
  context.send(ledgerLive, deliveryId, { type: 'deliveryProgress', deliveryId, sku, progress });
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
