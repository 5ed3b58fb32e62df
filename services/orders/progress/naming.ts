import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import { rowKey } from '../../../runtime/table';
import { newLine, type Update } from '../order';
import { UNLIMITED } from './amendments';
import { LineProgress } from './line-progress';

/** An update whose name has been resolved, to one line or to all the lines of a SKU. */
export type Named = Readonly<{ update: Update; sku: string; lines: readonly LineProgress[]; quantity: number }>;

export type Naming = Readonly<{
  /** The order's lines, and then stand-ins for goods that an update names by SKU, and that were never placed. */
  lines: readonly LineProgress[];
  /** Those that name one line come first. Within each group they are in order of time. */
  named: readonly Named[];
  /** Updates with no lines, in order of time. */
  whole: readonly Update[];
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
export function resolveNames(placed: readonly LineProgress[], updates: readonly Update[]): Naming {
  const byId = new Map(placed.map((each) => [each.line.lineId, each]));
  const bySku = groupBy(placed, ({ line }) => line.sku);
  for (const lines of bySku.values()) lines.sort((a, b) => compare(a.line.lineId, b.line.lineId));
  const standIns = new Map<string, LineProgress>();
  const linesOf = ({ lineId, sku }: Update): LineProgress[] => {
    const exact = lineId === null ? undefined : byId.get(lineId);
    if (exact || sku === null) return exact ? [exact] : [];
    const unnumbered = byId.get(sku);
    if (unnumbered?.line.sku === sku) return [unnumbered];
    const ofSku = lineId === null ? bySku.get(sku) : undefined;
    if (ofSku) return ofSku;
    const standIn = standIns.get(sku) ?? new LineProgress(newLine(sku, sku), UNLIMITED);
    standIns.set(sku, standIn);
    return [standIn];
  };

  const sorted = updates.toSorted(chronologically);
  const withId = sorted.filter((update) => update.lineId !== null);
  const bySkuAlone = sorted.filter((update) => update.lineId === null && update.sku !== null);
  const counts = new Map<string, Map<LineProgress, number>>();
  const named: Named[] = [];
  for (const update of [...withId, ...bySkuAlone]) {
    const lines = linesOf(update);
    const [first] = lines;
    if (!first) continue;
    const event = eventOf(update);
    const units = counts.get(event) ?? new Map<LineProgress, number>();
    counts.set(event, units);
    // One parcel may be reported once by line id and again by SKU.
    const repeated = update.lineId === null ? sum(lines, (line) => units.get(line) ?? 0) : 0;
    const quantity = Math.max(0, (update.quantity ?? 0) - repeated);
    for (const line of lines) units.set(line, (units.get(line) ?? 0) + quantity);
    named.push({ update, sku: first.line.sku, lines, quantity });
  }
  return {
    lines: [...placed, ...standIns.values()],
    named: [...named.filter(({ lines }) => lines.length === 1), ...named.filter(({ lines }) => lines.length > 1)],
    whole: sorted.filter((update) => update.quantity === null),
    counted: (update) => (update.reference !== null && counts.get(eventOf(update))) || NONE,
  };
}

function eventOf({ kind, reference, at }: Update): string {
  return rowKey(kind, reference ?? `\n${at}`);
}
