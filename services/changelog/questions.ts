import {
  addLevel,
  applyEntry,
  type Level,
  levelAt,
  levelInUnits,
  type PositionLevel,
  totalOf,
  UNASSIGNED,
} from '../../domain/levels';
import { sum } from '../../domain/sum';
import { toUnits } from '../../runtime/codec/quantity';
import type {
  HistoryEntry,
  HistoryPage,
  HistoryRequest,
  Moment,
  PastStock,
  PastStockPage,
  SeriesPoint,
  SeriesRequest,
} from '../../schemas/queries/changelog';
import type { History } from './history';
import type { Span } from './span';

/** A chart that covers more spans than this is drawn from their summaries. */
const MAX_CHART_SPANS = 32;

/** A span, with its SKU's totals on either side of it. */
type Stretch = Readonly<{ span: Span; opening: Level; closing: Level }>;

export function history(source: History, { sku, order, after, limit }: HistoryRequest): HistoryPage {
  const all = stretches(source, sku);
  const total = sum(all, ({ span }) => span.count);
  const last = order === 'oldest' ? (after ?? 0) + limit : Math.min(total, (after ?? Infinity) - 1);
  const first = last - limit + 1;
  const entries = all
    .filter(({ span }) => span.before < last && span.before + span.count >= first)
    .flatMap((stretch) => replay(source, stretch))
    .filter(({ number }) => number >= first && number <= last)
    .map((entry) => ({ ...levelInUnits(entry), quantity: toUnits(entry.quantity) }));
  return { total, entries: order === 'oldest' ? entries : entries.reverse() };
}

/** A sample of the SKU's totals by booking time. It starts with the last change before `from`, if there was one. */
export function series(source: History, request: SeriesRequest): SeriesPoint[] {
  const from = request.from ?? -Infinity;
  const to = request.to ?? Infinity;
  const begun = stretches(source, request.sku).filter(({ span }) => span.bookedAt.min <= to);
  const shown = fromLastBefore(begun, ({ span }) => span.bookedAt.min < from);
  const points = shown.flatMap((stretch, index): SeriesPoint[] => {
    const detailed = shown.length <= MAX_CHART_SPANS || index === 0 || index === shown.length - 1;
    if (!detailed) return [{ bookedAt: stretch.span.bookedAt.max, ...stretch.closing }];
    return replay(source, stretch).map(({ bookedAt, onHand, reserved }) => ({ bookedAt, onHand, reserved }));
  });
  // Entries booked together took effect together, so only the totals after the last of them were ever true.
  const seen = points.filter(({ bookedAt }, index) => bookedAt <= to && bookedAt !== points[index + 1]?.bookedAt);
  return thin(
    fromLastBefore(seen, ({ bookedAt }) => bookedAt < from),
    request.points,
  ).map(levelInUnits);
}

export function pastStock(source: History, sku: string, { by, time }: Moment): PastStock | null {
  const positions: PositionLevel[] = [];
  for (const span of source.spans(sku)) {
    if (span[by].max <= time) {
      for (const change of span.changes) addLevel(levelAt(positions, change), change);
    } else if (span[by].min <= time) {
      for (const entry of source.entries(span)) if (entry[by] <= time) applyEntry(levelAt(positions, entry), entry);
    }
  }
  const shown = positions.filter((at) => at.warehouse !== UNASSIGNED || at.onHand !== 0 || at.reserved !== 0);
  return positions.length === 0
    ? null
    : { sku, ...levelInUnits(totalOf(positions)), positions: shown.map(levelInUnits) };
}

export function pastStockPage(source: History, skus: readonly string[], limit: number, moment: Moment): PastStockPage {
  return { stock: skus.flatMap((sku) => pastStock(source, sku, moment) ?? []), next: skus[limit - 1] ?? null };
}

function stretches(source: History, sku: string): Stretch[] {
  let closing = totalOf([]);
  return source.spans(sku).map((span) => {
    const opening = closing;
    closing = totalOf([opening, ...span.changes]);
    return { span, opening, closing };
  });
}

function replay(source: History, { span, opening }: Stretch): HistoryEntry[] {
  const level = { ...opening };
  return source.entries(span).map((entry, index) => {
    applyEntry(level, entry);
    return { number: span.before + index + 1, ...entry, ...level };
  });
}

function fromLastBefore<T>(items: readonly T[], isBefore: (item: T) => boolean): T[] {
  return items.slice(Math.max(0, items.findLastIndex(isBefore)));
}

/** Keeps the first point, and the last one in each of `most - 1` equal periods. */
function thin(points: SeriesPoint[], most: number): SeriesPoint[] {
  if (points.length <= most) return points;
  // The first point may lie long before the range that was asked for.
  const start = points[1]?.bookedAt ?? 0;
  const width = (Math.abs((points.at(-1)?.bookedAt ?? 0) - start) + 1) / (most - 1);
  const period = (point?: SeriesPoint): number => (point ? Math.floor((point.bookedAt - start) / width) : Infinity);
  return points.filter((point, index) => index === 0 || period(point) !== period(points[index + 1]));
}
