import { rowKey } from '../../runtime/table';
import { sum } from '../../schemas/sum';
import type { Line, Order, Update } from './order';

/** An update whose name has been resolved, to one line or to all the lines of a SKU. */
export type Named = Readonly<{ update: Update; sku: string; lines: readonly Line[]; quantity: number }>;

export type Naming = Readonly<{
  /** Those that name one line come first. Within each group they are in order of time. */
  named: readonly Named[];
  /** Updates with no lines, in order of time. */
  whole: readonly Update[];
  /** Stand-ins for goods that an update names by SKU, and that no `placed` has named. */
  unplaced: readonly Line[];
  /** Whether the line has been counted under the reference of this update with no lines. */
  counted(update: Update, line: Line): boolean;
}>;

/** A total order that does not depend on arrival. At one instant, goods ship before they are cancelled. */
export function chronologically(a: Update, b: Update): number {
  const name = (of: Update): string =>
    rowKey(of.kind === 'shipped' ? '' : of.kind, of.reference ?? '', of.lineId ?? '', of.sku ?? '');
  return a.at - b.at || Number(name(a) > name(b)) - Number(name(a) < name(b));
}

/** Works out which lines each update is about. One that names an unknown line by id alone waits for that line. */
export function resolveNames(order: Order): Naming {
  const byId = new Map(order.lines.map((line) => [line.lineId, line]));
  const unplaced = new Map<string, Line>();
  const linesOf = ({ lineId, sku }: Update): Line[] => {
    const exact = lineId === null ? undefined : byId.get(lineId);
    if (exact || sku === null) return exact ? [exact] : [];
    const unnumbered = byId.get(sku);
    if (unnumbered?.sku === sku) return [unnumbered];
    const ofSku = lineId === null ? order.lines.filter((line) => line.sku === sku) : [];
    if (ofSku.length > 0) return ofSku.sort((a, b) => (a.lineId < b.lineId ? -1 : 1));
    const standIn = unplaced.get(sku) ?? { lineId: sku, sku, steps: [], claims: [], rejectedAfter: 0 };
    unplaced.set(sku, standIn);
    return [standIn];
  };

  const sorted = order.updates.toSorted(chronologically);
  const withId = sorted.filter((update) => update.lineId !== null);
  const bySkuAlone = sorted.filter((update) => update.lineId === null && update.sku !== null);
  const counts = new Map<string, number>();
  const named: Named[] = [];
  for (const update of [...withId, ...bySkuAlone]) {
    const lines = linesOf(update);
    const [first] = lines;
    if (!first) continue;
    // One parcel may be reported once by line id and again by SKU.
    const repeated = update.lineId === null ? sum(lines, (line) => counts.get(countKey(update, line)) ?? 0) : 0;
    const quantity = Math.max(0, (update.quantity ?? 0) - repeated);
    for (const line of lines) counts.set(countKey(update, line), (counts.get(countKey(update, line)) ?? 0) + quantity);
    named.push({ update, sku: first.sku, lines, quantity });
  }
  return {
    named: [...named.filter(({ lines }) => lines.length === 1), ...named.filter(({ lines }) => lines.length > 1)],
    whole: sorted.filter((update) => update.quantity === null),
    unplaced: [...unplaced.values()],
    counted: (update, line) => update.reference !== null && counts.has(countKey(update, line)),
  };
}

function countKey(update: Update, line: Line): string {
  return rowKey(update.kind, update.reference ?? `\n${update.at}`, line.sku, line.lineId);
}
