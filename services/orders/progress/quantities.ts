/** How many units each line holds at each time, by what was placed, stated, amended and merged. */
import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import { rowKey } from '../../../runtime/table';
import type { Amendment, Line, Order, OrderState } from '../order';

export type Quantities = Readonly<{
  /** Whether the order has a state, whose quantities may fall as well as rise. */
  stated: boolean;
  /** When the line first held any units. */
  startOf(line: Line): number;
  /** What was ordered by a time. A state with no lines cancels the order, and leaves this as it was. */
  orderedBy(line: Line, time: number): number;
  /** The most of that which the order still holds then. */
  limitAt(line: Line, time: number): number;
}>;

export const AS_PLACED: Quantities = {
  stated: false,
  startOf: ({ steps }) => steps[0]?.at ?? 0,
  orderedBy: (line, time) => placedBetween(line, -1, time),
  limitAt: () => Infinity,
};

export function quantitiesOf(order: Order): Quantities {
  const { amendments, states, replacedBy } = order;
  if (amendments.length === 0 && states.length === 0 && !replacedBy) return AS_PLACED;
  const amendedTo = amendedLimits(amendments);
  const mergedAt = replacedBy?.takenOver ? replacedBy.at : null;
  const all = namedStates(order).map(({ at, lines }) => {
    const keyed = lines.map(({ lineId, sku, quantity }) => [rowKey(lineId ?? sku ?? '', sku ?? ''), quantity] as const);
    return { at, units: new Map(keyed) };
  });
  const filled = all.filter(({ units }) => units.size > 0);
  /** A state overrides what was placed up to its time, and a later `placed` can raise it. */
  const since = (state: (typeof all)[number] | undefined, line: Line, time: number): number =>
    Math.max(state?.units.get(rowKey(line.lineId, line.sku)) ?? 0, placedBetween(line, state?.at ?? -1, time));
  return {
    stated: states.length > 0,
    startOf(line): number {
      const stated = filled.find(({ units }) => units.has(rowKey(line.lineId, line.sku)))?.at;
      return Math.min(line.steps[0]?.at ?? stated ?? 0, stated ?? Infinity);
    },
    orderedBy: (line, time) =>
      since(
        filled.findLast(({ at }) => at <= time),
        line,
        time,
      ),
    limitAt(line, time): number {
      if (mergedAt !== null && mergedAt <= time) return 0;
      const state = all.findLast(({ at }) => at <= time);
      return Math.min(state ? since(state, line, time) : Infinity, amendedTo(line, state?.at ?? -1, time));
    },
  };
}

/** The states, with each line that has an id and no SKU given the SKU that it had. One that had none stays so. */
export function namedStates({ states, lines }: Order): OrderState[] {
  if (states.every((state) => state.lines.every(({ sku }) => sku !== null))) return states;
  const placed = lines.filter(({ steps }) => steps.length > 0);
  const skus = new Map<string | null, string>(placed.map(({ lineId, sku }) => [lineId, sku]));
  return states.map((state) => {
    for (const { lineId, sku } of state.lines) if (lineId !== null && sku !== null) skus.set(lineId, sku);
    return {
      ...state,
      lines: state.lines.map((line) => ({ ...line, sku: line.sku ?? skus.get(line.lineId) ?? null })),
    };
  });
}

function placedBetween({ steps }: Line, after: number, time: number): number {
  const step = steps.findLast(({ at }) => at <= time);
  return step && step.at > after ? step.quantity : 0;
}

/** The most units that a line holds at a time, by the newest amendment between `from` and then. */
function amendedLimits(amendments: readonly Amendment[]): (line: Line, from: number, time: number) => number {
  const byTime = groupBy(amendments, ({ at }) => at);
  const indexed = new Map<number, ((line: Line) => number)[]>();
  return (line, from, time) => {
    const newest = amendments.findLast(({ at }) => at <= time)?.at;
    if (newest === undefined || newest < from || placedBetween(line, newest, time) > 0) return Infinity;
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
