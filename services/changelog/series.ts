import { inUnits } from '../../runtime/codec/quantity';
import type { SeriesPoint, SeriesRequest } from '../../schemas/queries/changelog';
import type { History } from './history';
import { settlesBefore } from './span';
import { replay, type Stretch, stretches } from './stretches';

/** A chart that covers more spans than this is drawn from their summaries. */
const MAX_CHART_SPANS = 32;

/** A sample of the SKU's totals by booking time. It starts with the last change before `from`, if there was one. */
export function series(source: History, request: SeriesRequest): SeriesPoint[] {
  const from = request.from ?? -Infinity;
  const to = request.to ?? Infinity;
  const begun = stretches(source, request.sku).filter(({ span }) => span.bookedAt.min <= to);
  const shown = fromLastBefore(begun, ({ span }) => span.bookedAt.min < from);
  const points = shown.flatMap((stretch, index) => {
    const detailed = shown.length <= MAX_CHART_SPANS || index === 0 || index === shown.length - 1;
    const endsSettled = shown[index + 1]?.span.startsSettled ?? true;
    return detailed ? everyLevel(source, stretch, endsSettled) : summary(stretch, endsSettled);
  });
  const seen = fromLastBefore(
    merged(points, ({ bookedAt }) => bookedAt).filter(({ bookedAt }) => bookedAt <= to),
    ({ bookedAt }) => bookedAt < from,
  );
  return thin(seen, request.points).map(({ bookedAt, ...levels }) => ({ bookedAt, ...inUnits(levels) }));
}

function everyLevel(source: History, stretch: Stretch, endsSettled: boolean): SeriesPoint[] {
  return replay(source, stretch)
    .filter(({ bookedAt }, index, all) => {
      const next = all[index + 1];
      return next ? settlesBefore(next, bookedAt) : endsSettled;
    })
    .map(({ bookedAt, onHand, reserved }) => ({ bookedAt, onHand, reserved, low: onHand, high: onHand }));
}

function summary({ span, opening, closing }: Stretch, endsSettled: boolean): SeriesPoint[] {
  const { settled } = span;
  const extremes = settled ? [opening.onHand + settled.low, opening.onHand + settled.high] : [];
  if (endsSettled) {
    const [low, high] = [Math.min(closing.onHand, ...extremes), Math.max(closing.onHand, ...extremes)];
    return [{ bookedAt: span.bookedAt.max, ...closing, low, high }];
  }
  if (!settled) return [];
  const level = { onHand: opening.onHand + settled.onHand, reserved: opening.reserved + settled.reserved };
  return [{ bookedAt: settled.bookedAt, ...level, low: Math.min(...extremes), high: Math.max(...extremes) }];
}

function fromLastBefore<T>(items: readonly T[], isBefore: (item: T) => boolean): T[] {
  return items.slice(Math.max(0, items.findLastIndex(isBefore)));
}

/** Keeps the first point, and the last one in each of `most - 1` equal periods, with that period's low and high. */
function thin(points: SeriesPoint[], most: number): SeriesPoint[] {
  if (points.length <= most) return points;
  // The first point may lie long before the range that was asked for.
  const start = points[1]?.bookedAt ?? 0;
  const width = (Math.abs((points.at(-1)?.bookedAt ?? 0) - start) + 1) / (most - 1);
  const period = ({ bookedAt }: SeriesPoint): number => Math.floor((bookedAt - start) / width);
  return [...points.slice(0, 1), ...merged(points.slice(1), period)];
}

/** The last point of each period, with that period's low and high. */
function merged(points: readonly SeriesPoint[], period: (point: SeriesPoint) => number): SeriesPoint[] {
  const kept: SeriesPoint[] = [];
  for (const point of points) {
    const last = kept.at(-1);
    if (!last || period(last) !== period(point)) kept.push(point);
    else
      kept[kept.length - 1] = { ...point, low: Math.min(last.low, point.low), high: Math.max(last.high, point.high) };
  }
  return kept;
}
