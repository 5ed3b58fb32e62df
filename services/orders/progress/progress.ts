import { sum } from '../../../domain/sum';
import { type Order, placedAt, type Update } from '../order';
import { limitsOf } from './amendments';
import { LineProgress } from './line-progress';
import { chronologically, type Named, type Naming, resolveNames } from './naming';
import { type Returns, returnsOf } from './returns';

/** What an order's facts add up to. The order's own lines come first, and then stand-ins for goods never placed. */
export type Progress = Readonly<{ lines: readonly LineProgress[]; returns: ReadonlyMap<string, Returns> }>;

/** A shipment or cancellation, or its share of one line. With no line it is about the whole order. */
type Share = Readonly<{ update: Update; at: number; line: LineProgress | null; units: number }>;

const NO_RETURNS: Progress['returns'] = new Map();

/** A pure function of the order's facts, which is what makes the order of their arrival irrelevant. */
export function progressOf(order: Order): Progress {
  const limitAt = limitsOf(order.amendments);
  const placed = order.lines.map((line) => new LineProgress(line, limitAt));
  if (order.updates.length === 0) return { lines: placed, returns: NO_RETURNS };
  const naming = resolveNames(placed, order.updates);
  replay(order, naming);
  return { lines: naming.lines, returns: returnsOf(order, naming) };
}

/** Applies shipments and cancellations in the order in which they happened. */
function replay(order: Order, { lines, named, whole, counted }: Naming): void {
  // Nothing happens to an order before it is placed, so an earlier time is a difference between clocks.
  const start = placedAt(order) ?? 0;
  const reported = new Set<LineProgress>();
  const shares = named.flatMap((each) => shareOut(order, each, reported));
  for (const update of whole.filter(({ kind }) => kind === 'shipped' || kind === 'cancelled')) {
    shares.push({ update, at: Math.max(update.at, start), line: null, units: 0 });
  }
  shares.sort((a, b) => a.at - b.at || Number(!a.line) - Number(!b.line) || chronologically(a.update, b.update));

  for (const { update, at, line, units } of shares) {
    if (line) {
      if (update.kind === 'shipped') line.named.shipped -= units;
      line.take(update, at, units);
      continue;
    }
    const nothingElse = lines.every((each) => each.leftAt(at) === 0 && each.shipped === 0);
    for (const each of lines.filter((other) => !counted(update).has(other))) {
      each.take(update, at, update.kind === 'shipped' ? each.unnamedUnits(at, nothingElse) : Infinity);
    }
  }
}

/** Divides a shipment or cancellation that names a SKU among that SKU's lines. */
function shareOut(order: Order, named: Named, reported: Set<LineProgress>): Share[] {
  const { update, lines, quantity } = named;
  const { kind } = update;
  if (kind !== 'shipped' && kind !== 'cancelled') return [];
  let rest = quantity - (kind === 'cancelled' ? refundReported(order, named, reported) : 0);
  return lines.flatMap((line) => {
    const room = Math.max(0, line.left - line.named.shipped - line.named.cancelled);
    const units = line === lines.at(-1) ? rest : Math.min(rest, room);
    rest -= units;
    line.named[kind] += units;
    return units === 0 ? [] : { update, at: Math.max(update.at, line.line.steps[0]?.at ?? 0), line, units };
  });
}

/**
 * A channel that is told to cancel rejected units reports that cancellation back. It must not release the units of the
 * same line that were reserved, so the first cancellation that is large enough to be that report is taken as it.
 */
function refundReported(order: Order, { update, lines, quantity }: Named, reported: Set<LineProgress>): number {
  const awaited = lines.filter(
    (each) => each.rejected > 0 && !reported.has(each) && order.updates.indexOf(update) >= each.line.rejectedAfter,
  );
  const units = sum(awaited, ({ rejected }) => rejected);
  if (units > quantity) return 0;
  for (const line of awaited) reported.add(line);
  return units;
}
