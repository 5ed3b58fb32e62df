import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import type { Amendment, Line } from '../order';

/** The most units that a line holds at a time, by the newest amendment up to then. */
export type LimitAt = (line: Line, time: number) => number;

export const UNLIMITED: LimitAt = () => Infinity;

export function limitsOf(amendments: readonly Amendment[]): LimitAt {
  if (amendments.length === 0) return UNLIMITED;
  const byTime = groupBy(amendments, ({ at }) => at);
  const indexed = new Map<number, ((line: Line) => number)[]>();
  return (line, time) => {
    const newest = amendments.findLast(({ at }) => at <= time)?.at;
    if (newest === undefined || line.steps.some(({ at }) => at > newest && at <= time)) return Infinity;
    // A shop's clock ticks in seconds. Within one, an order may gain lines and end, but hardly lose them or come back.
    const tied = byTime.get(newest) ?? [];
    if (tied.some(({ lines }) => lines.length === 0)) return 0;
    const held = indexed.get(newest) ?? tied.map(unitsIn);
    indexed.set(newest, held);
    return Math.max(...held.map((unitsOf) => unitsOf(line)));
  };
}

/** A line is named by its id, or by its SKU where either side has no id of its own. */
function unitsIn({ lines }: Amendment): (line: Line) => number {
  const byId = groupBy(lines, ({ lineId }) => lineId);
  const bySku = groupBy(lines, ({ sku }) => sku);
  const bySkuAlone = groupBy(byId.get(null) ?? [], ({ sku }) => sku);
  return ({ lineId, sku }) =>
    sum(byId.get(lineId) ?? [], ({ quantity }) => quantity) +
    sum((lineId === sku ? bySku : bySkuAlone).get(sku) ?? [], (each) => (each.lineId === lineId ? 0 : each.quantity));
}
