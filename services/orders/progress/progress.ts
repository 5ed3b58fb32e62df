import { sum, unitsOf } from '../../../domain/sum';
import type { Order, OrderState, Update } from '../order';
import { placedAt } from '../status';
import { dated, LineProgress } from './line-progress';
import { chronologically, type Named, type Naming, resolveNames } from './naming';
import { quantitiesOf } from './quantities';
import { isAboutReturn, type Returns, returnsOf } from './returns';

/** What an order's facts add up to. */
export type Progress = Readonly<{
  /** The order's own lines come first, and then stand-ins for goods that were never placed. */
  lines: readonly LineProgress[];
  returns: ReadonlyMap<string, Returns>;
  /** Whether a shipment with no lines found nothing open. Only then does one SKU's progress depend on another's. */
  shippedEverything: boolean;
}>;

/** Some of an order's lines, with the updates that are about them. */
export type Part = Pick<Order, 'lines' | 'updates'> & Pick<OrderState, 'movements'>;

/** A shipment or cancellation, or its share of one line. With no line it is about the whole order. */
type Share = Readonly<{ update: Update; at: number; line: LineProgress | null; units: number }>;

const NO_RETURNS: Progress['returns'] = new Map();

export function wholeOf({ lines, updates, states }: Order): Part {
  return { lines, updates, movements: states.at(-1)?.movements ?? [] };
}

/** A pure function of the order's facts, which is what makes the order of their arrival irrelevant. */
export function progressOf(order: Order, part = wholeOf(order)): Progress {
  const quantities = quantitiesOf(order);
  const placed = part.lines.map((line) => new LineProgress(line, quantities));
  if (part.updates.length + part.movements.length === 0)
    return { lines: placed, returns: NO_RETURNS, shippedEverything: false };
  const naming = resolveNames(placed, part.updates, order.states.at(-1)?.at ?? null, part.movements);
  if (part.movements.length > 0) noteStatedShipments(naming);
  const shippedEverything = replay(order, naming);
  for (const line of naming.lines) line.addStatedShipments();
  const returns = part.updates.some(isAboutReturn) || part.movements.some(isAboutReturn);
  return { lines: naming.lines, returns: returns ? returnsOf(order, naming) : NO_RETURNS, shippedEverything };
}

/** Gives each line what the newest state says has shipped of it. A shipment with no lines takes the rest. */
function noteStatedShipments({ lines, stated, statedWhole }: Naming): void {
  const rest = (line: LineProgress): number => line.ordered - line.rejected - unitsOf(line.statedShipments);
  for (const { update, lines: named, quantity } of stated.filter((each) => each.update.kind === 'shipped')) {
    for (const [line, units] of divide(quantity, named, [rest])) line.statedShipments.push(dated(update, units));
  }
  const update = statedWhole.find(({ kind }) => kind === 'shipped');
  if (!update) return;
  const everything = lines.every((line) => rest(line) <= 0 && line.statedShipments.length === 0);
  for (const line of lines) {
    const units = everything ? line.ordered : rest(line);
    if (units > 0) line.statedShipments.push(dated(update, units));
  }
}

/** Applies shipments, cancellations and states in the order in which they happened. */
function replay(order: Order, { lines, named, whole, counted }: Naming): boolean {
  const start = placedAt(order) ?? 0;
  const shares = named.flatMap((each) => shareOut(order, each));
  for (const update of whole.filter(({ kind }) => kind === 'shipped' || kind === 'cancelled')) {
    shares.push({ update, at: timeOf(order, update, start), line: null, units: 0 });
  }
  shares.sort((a, b) => a.at - b.at || Number(!a.line) - Number(!b.line) || chronologically(a.update, b.update));

  let shippedEverything = false;
  let statesPassed = 0;
  const passStatesUpTo = (time: number): void => {
    const passed = order.states.findLastIndex(({ at }) => at <= time) + 1;
    if (passed > statesPassed) for (const line of lines) line.forgetCancellations();
    statesPassed = passed;
  };
  for (const { update, at, line, units } of shares) {
    passStatesUpTo(at);
    const others = line ? [] : lines.filter((each) => !counted(update).has(each));
    if (update.kind === 'cancelled') {
      line?.cancel(update, at, units);
      for (const each of others) each.cancel(update, at, null);
    } else if (line) {
      line.named.shipped -= units;
      line.ship(update, at, units);
    } else {
      const everything = lines.every((each) => each.leftAt(at) + each.shipped + each.statedShipments.length === 0);
      shippedEverything ||= everything;
      for (const each of others) each.ship(update, at, each.unnamedUnits(at, everything));
    }
  }
  passStatesUpTo(Infinity);
  return shippedEverything;
}

/** Nothing happens to goods before they are ordered, so an earlier time is a difference between clocks. */
function timeOf(order: Order, update: Update, orderedAt: number): number {
  return isOverridden(order, update) ? update.at : Math.max(update.at, orderedAt);
}

function isOverridden({ states }: Order, { kind, at }: Update): boolean {
  return kind === 'cancelled' && at < (states.at(-1)?.at ?? -1);
}

/** Divides a shipment or cancellation that names a SKU among that SKU's lines. */
function shareOut(order: Order, named: Named): Share[] {
  const { update, lines } = named;
  const { kind } = update;
  if (kind !== 'shipped' && kind !== 'cancelled') return [];
  const stands = !isOverridden(order, update);
  const quantity = named.quantity - (kind === 'cancelled' && stands ? refundReported(order, named) : 0);
  const open = (line: LineProgress): number => line.left - line.named.shipped - line.named.cancelled;
  // A shipment goes first to the lines that the state says have shipped, so that the two accounts meet.
  const stated = (line: LineProgress): number => unitsOf(line.statedShipments) - line.named.shipped;
  return divide(quantity, lines, kind === 'shipped' ? [stated, open] : [open]).map(([line, units]) => {
    if (stands) line.named[kind] += units;
    return { update, at: timeOf(order, update, line.startsAt), line, units };
  });
}

/** Fills the lines up to each limit in turn. The last line takes what no limit has room for. */
function divide(
  quantity: number,
  lines: readonly LineProgress[],
  limits: readonly ((line: LineProgress) => number)[],
): [LineProgress, number][] {
  const shares = new Map<LineProgress, number>();
  let rest = quantity;
  for (const limit of [...limits, (line: LineProgress) => (line === lines.at(-1) ? Infinity : 0)]) {
    for (const line of lines) {
      if (rest === 0) break;
      const had = shares.get(line) ?? 0;
      const units = Math.min(rest, limit(line) - had);
      if (units <= 0) continue;
      shares.set(line, had + units);
      rest -= units;
    }
  }
  return [...shares];
}

/**
 * A channel that is told to cancel rejected units reports that cancellation back. It must not release the units of the
 * same line that were reserved, so the first cancellation that is large enough to be that report is taken as it.
 */
function refundReported(order: Order, { update, lines, quantity }: Named): number {
  const awaited = lines.filter(
    (each) => each.rejected > 0 && !each.refundReported && order.updates.indexOf(update) >= each.line.rejectedAfter,
  );
  const units = sum(awaited, ({ rejected }) => rejected);
  if (units > quantity) return 0;
  for (const line of awaited) line.refundReported = true;
  return units;
}
