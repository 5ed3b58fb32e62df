import { sum } from '../../domain/sum';
import type { DatedUnits } from '../../schemas/messages/ledger-orders';
import { type LimitAt, limitsOf } from './amendments';
import { chronologically, type Naming, resolveNames } from './naming';
import { type Line, type Order, placedAt, type Update } from './order';
import { type Returns, returnsOf } from './returns';

export type LineProgress = {
  readonly line: Line;
  readonly ordered: number;
  readonly rejected: number;
  shipped: number;
  /** What is still to be shipped, if the order has neither expired nor defaulted. */
  left: number;
  readonly shipments: DatedUnits[];
};

/** What an order's facts add up to. The order's own lines come first, and then stand-ins for goods never placed. */
export type Progress = Readonly<{ lines: readonly LineProgress[]; returns: ReadonlyMap<string, Returns> }>;

const NO_RETURNS: Progress['returns'] = new Map();

/** A pure function of the order's facts, which is what makes the order of their arrival irrelevant. */
export function progressOf(order: Order): Progress {
  const limitAt = limitsOf(order.amendments);
  const start = (line: Line): LineProgress => untouched(line, limitAt);
  if (order.updates.length === 0) return { lines: order.lines.map(start), returns: NO_RETURNS };
  const naming = resolveNames(order);
  const lines = [...order.lines, ...naming.unplaced].map(start);
  replay(order, naming, lines, limitAt);
  return { lines, returns: returnsOf(order, naming, lines) };
}

export function cancelledUnits({ ordered, rejected, shipped, left }: LineProgress): number {
  return Math.max(0, ordered - rejected - shipped - left);
}

function untouched(line: Line, limitAt: LimitAt): LineProgress {
  const ordered = line.steps.at(-1)?.quantity ?? 0;
  const left = unrejected(line, Math.min(ordered, limitAt(line, Infinity)));
  return { line, ordered, rejected: ordered - unrejected(line, ordered), shipped: 0, left, shipments: [] };
}

/** How many of the line's first `units` have not been rejected. */
function unrejected(line: Line, units: number): number {
  const rejected = sum(line.claims, ({ state, upTo, quantity }) =>
    state === 'rejected' ? Math.max(0, Math.min(units, upTo) - (upTo - quantity)) : 0,
  );
  return Math.max(0, units - rejected);
}

function orderedBy(line: Line, time: number): number {
  return line.steps.findLast((step) => step.at <= time)?.quantity ?? 0;
}

/** A line's state part of the way through the order's history. */
type Tally = {
  readonly progress: LineProgress;
  readonly limitAt: LimitAt;
  /** Ordered units that shipments and cancellations have used up. */
  spent: number;
  /** What cancellations that name the line ask for. */
  cancelled: number;
  /** What shipments that name the line will still take. */
  toShip: number;
};
type Part = Readonly<{ update: Update; at: number; tally: Tally | null; units: number }>;

/** Applies shipments and cancellations in the order in which they happened. */
function replay(order: Order, naming: Naming, lines: readonly LineProgress[], limitAt: LimitAt): void {
  const tallies = lines.map((progress) => ({ progress, limitAt, spent: 0, cancelled: 0, toShip: 0 }));
  // Nothing happens to an order before it is placed, so an earlier time is a difference between clocks.
  const start = placedAt(order) ?? 0;
  const whole = naming.whole
    .filter(({ kind }) => kind === 'shipped' || kind === 'cancelled')
    .map((update) => ({ update, at: Math.max(update.at, start), tally: null, units: 0 }));
  const parts: Part[] = [...shareOut(order, naming, tallies), ...whole];
  parts.sort((a, b) => a.at - b.at || Number(!a.tally) - Number(!b.tally) || chronologically(a.update, b.update));

  for (const { update, at, tally, units } of parts) {
    if (tally) {
      if (update.kind === 'shipped') tally.toShip -= units;
      apply(tally, update, units, Math.min(units, leftAt(tally, at)));
      continue;
    }
    const nothingElse = tallies.every((each) => leftAt(each, at) === 0 && each.progress.shipped === 0);
    const counted = naming.counted(update);
    for (const each of tallies) {
      if (counted.has(each.progress.line)) continue;
      const left = leftAt(each, at);
      const units = update.kind === 'shipped' ? unnamedUnits(each, at, nothingElse) : left;
      apply(each, update, units, Math.min(units, left));
    }
  }
  for (const { progress, spent } of tallies) {
    progress.left = Math.max(0, progress.left - Math.max(spent, progress.shipped));
  }
}

function leftAt({ progress: { line }, limitAt, spent }: Tally, time: number): number {
  return Math.max(0, unrejected(line, Math.min(orderedBy(line, time), limitAt(line, time))) - spent);
}

/** What a shipment with no lines takes of one line. If it finds nothing else to be about, it is about everything. */
function unnamedUnits(tally: Tally, time: number, everything: boolean): number {
  const { line, ordered } = tally.progress;
  const held = unrejected(line, Math.min(ordered, tally.limitAt(line, time)));
  const found = everything ? orderedBy(line, time) : leftAt(tally, time);
  const unnamed = (everything ? ordered : held - tally.spent) - tally.toShip;
  return Math.max(0, Math.min(found, unnamed));
}

function apply(tally: Tally, update: Update, units: number, spent: number): void {
  tally.spent += spent;
  if (update.kind !== 'shipped' || units === 0) return;
  tally.progress.shipped += units;
  tally.progress.shipments.push({ at: update.movedAt, warehouse: update.warehouse, units });
}

/** Divides each shipment or cancellation that names a SKU among that SKU's lines. */
function shareOut(order: Order, naming: Naming, tallies: readonly Tally[]): Part[] {
  const tallyOf = new Map(tallies.map((tally) => [tally.progress.line, tally]));
  const unechoed = new Map(tallies.map((tally) => [tally, tally.progress.rejected]));
  const parts: Part[] = [];
  for (const { update, lines, quantity } of naming.named) {
    if (update.kind !== 'shipped' && update.kind !== 'cancelled') continue;
    const targets = lines.flatMap((line) => tallyOf.get(line) ?? []);
    let rest = quantity - (update.kind === 'cancelled' ? echo(order, update, quantity, targets, unechoed) : 0);
    for (const tally of targets) {
      const room = Math.max(0, tally.progress.left - tally.toShip - tally.cancelled);
      const units = tally === targets.at(-1) ? rest : Math.min(rest, room);
      rest -= units;
      tally[update.kind === 'shipped' ? 'toShip' : 'cancelled'] += units;
      parts.push({ update, at: Math.max(update.at, tally.progress.line.steps[0]?.at ?? 0), tally, units });
    }
  }
  return parts;
}

/**
 * A channel that is told to cancel rejected units reports that cancellation back. It must not release the units of the
 * same line that were reserved, so the first cancellation that is large enough to be that report is taken as it.
 */
function echo(
  order: Order,
  update: Update,
  quantity: number,
  targets: readonly Tally[],
  unechoed: Map<Tally, number>,
): number {
  const told = targets.filter(
    (tally) => unechoed.get(tally) && order.updates.indexOf(update) >= tally.progress.line.rejectedAfter,
  );
  const units = sum(told, (tally) => unechoed.get(tally) ?? 0);
  if (units > quantity) return 0;
  for (const tally of told) unechoed.delete(tally);
  return units;
}
