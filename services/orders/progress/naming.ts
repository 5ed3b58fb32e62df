import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import { rowKey } from '../../../runtime/table';
import { newLine, type Update } from '../order';
import { LineProgress } from './line-progress';
import { AS_PLACED } from './quantities';

/** An update whose name has been resolved, to one line or to all the lines of a SKU. */
export type Named = Readonly<{ update: Update; sku: string; lines: readonly LineProgress[]; quantity: number }>;

export type Naming = Readonly<{
  /** The order's lines, and then stand-ins for goods that an update names by SKU, and that were never placed. */
  lines: readonly LineProgress[];
  /** Those that name one line come first. Within each group they are in order of time. */
  named: readonly Named[];
  /** Updates with no lines, in order of time. */
  whole: readonly Update[];
  /** The same two, for the shipments and returns of the newest state. */
  stated: readonly Named[];
  statedWhole: readonly Update[];
  /** The lines that have been counted under the reference of this update with no lines. */
  counted(update: Update): ReadonlyMap<LineProgress, number>;
}>;

const NONE: ReadonlyMap<LineProgress, number> = new Map();

/** What an event calls a line: its id, or else its SKU. An id never passes for a SKU that is spelt the same. */
export function nameOf({ lineId, sku }: Pick<Update, 'lineId' | 'sku'>): string {
  return lineId === null ? (sku ?? '') : rowKey('', lineId);
}

/** A total order that does not depend on arrival. At one instant, goods ship before they are cancelled. */
export function chronologically(a: Update, b: Update): number {
  return (
    a.at - b.at ||
    compare(a.kind === 'shipped' ? '' : a.kind, b.kind === 'shipped' ? '' : b.kind) ||
    compare(a.reference ?? '', b.reference ?? '') ||
    compare(a.lineId ?? '', b.lineId ?? '') ||
    compare(a.sku ?? '', b.sku ?? '')
  );
}

function compare(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Works out which lines each update is about. One that names an unknown line by id alone waits for that line. */
export function resolveNames(
  placed: readonly LineProgress[],
  updates: readonly Update[],
  statedAt: number | null,
  movements: readonly Update[],
): Naming {
  const sorted = updates.toSorted(chronologically);
  const whole = sorted.filter((update) => update.quantity === null);
  // Most orders ship in one event that names no lines.
  if (whole.length === sorted.length && movements.length === 0) {
    return { lines: placed, named: [], whole, stated: [], statedWhole: [], counted: () => NONE };
  }
  const standIns = new Map<string, LineProgress>();
  const linesOf = lineFinder(placed, standIns, statedAt !== null);
  const withId = sorted.filter((update) => update.lineId !== null);
  const bySkuAlone = sorted.filter((update) => update.lineId === null && update.sku !== null);
  const counts = new Map<string, Map<LineProgress, number>>();
  const named: Named[] = [];
  for (const update of [...withId, ...bySkuAlone]) {
    const lines = linesOf(update, update.at);
    const [first] = lines;
    if (!first) continue;
    const event = eventOf(update);
    const units = counts.get(event) ?? new Map<LineProgress, number>();
    counts.set(event, units);
    // One shipment may be reported once by line id and again by SKU.
    const repeated = update.lineId === null ? sum(lines, (line) => units.get(line) ?? 0) : 0;
    const quantity = Math.max(0, (update.quantity ?? 0) - repeated);
    for (const line of lines) units.set(line, (units.get(line) ?? 0) + quantity);
    named.push({ update, sku: first.line.sku, lines, quantity });
  }
  const inTurn = movements.toSorted(chronologically);
  const stated = inTurn.flatMap((update) => {
    const lines = linesOf(update, statedAt ?? update.at);
    return lines[0] ? { update, sku: lines[0].line.sku, lines, quantity: update.quantity ?? 0 } : [];
  });
  return {
    lines: [...placed, ...standIns.values()],
    named: singleLinesFirst(named),
    whole,
    stated: singleLinesFirst(stated),
    statedWhole: inTurn.filter((update) => update.quantity === null),
    counted: (update) => (update.reference !== null && counts.get(eventOf(update))) || NONE,
  };
}

function singleLinesFirst(named: readonly Named[]): Named[] {
  return [...named.filter(({ lines }) => lines.length === 1), ...named.filter(({ lines }) => lines.length > 1)];
}

/** Finds the lines that a name meant at a time, and adds a stand-in for a SKU that has none. */
function lineFinder(
  placed: readonly LineProgress[],
  standIns: Map<string, LineProgress>,
  stated: boolean,
): (name: Update, time: number) => LineProgress[] {
  // Lines that a state has dropped come first, as it is the last line of a SKU that takes what is shipped in excess.
  const sorted = placed.toSorted(
    (a, b) =>
      Math.sign(a.ordered) - Math.sign(b.ordered) ||
      compare(a.line.lineId, b.line.lineId) ||
      compare(a.line.sku, b.line.sku),
  );
  const byId = groupBy<LineProgress, string | null>(sorted, ({ line }) => line.lineId);
  const bySku = groupBy(sorted, ({ line }) => line.sku);
  return ({ lineId, sku }, time) => {
    // An id has several lines if a state has swapped its product.
    const sameId = byId.get(lineId) ?? [];
    const exact =
      sameId.find(({ line }) => line.sku === sku) ?? sameId.find((each) => each.orderedBy(time) > 0) ?? sameId.at(-1);
    if (exact || sku === null) return exact ? [exact] : [];
    const unnumbered = byId.get(sku)?.find(({ line, ordered }) => line.sku === sku && ordered > 0);
    if (unnumbered) return [unnumbered];
    // A state lists every line, so an id that it lacks is the warehouse's own, and not a line that has yet to arrive.
    const ofSku = lineId === null || stated ? bySku.get(sku) : undefined;
    if (ofSku) return ofSku;
    const standIn = standIns.get(sku) ?? new LineProgress(newLine(sku, sku), AS_PLACED);
    standIns.set(sku, standIn);
    return [standIn];
  };
}

function eventOf({ kind, reference, at }: Update): string {
  return rowKey(kind, reference ?? `\n${at}`);
}
