import {
  addLevel,
  applyEntry,
  changeOf,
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
} from '../../schemas/queries/changelog';
import type { History } from './history';
import type { Span, SpanReader } from './span';
import { type Replayed, replay, stretches } from './stretches';
import type { Walk } from './walk';

export function history(source: History, request: HistoryRequest): HistoryPage {
  const { after, limit } = request;
  const [from, to] = [request.from ?? -Infinity, request.to ?? Infinity];
  const newestFirst = request.order === 'newest';
  const isDue = (number: number): boolean => after === null || (newestFirst ? number < after : number > after);
  const all = stretches(source, request.sku);
  const found: Replayed[] = [];
  for (const stretch of newestFirst ? all.toReversed() : all) {
    if (found.length > limit) break;
    const { before, count, occurredAt } = stretch.span;
    if (!isDue(newestFirst ? before + 1 : before + count) || occurredAt.max < from || occurredAt.min >= to) continue;
    const own = replay(source, stretch).filter(
      (entry) => isDue(entry.number) && entry.occurredAt >= from && entry.occurredAt < to,
    );
    found.push(...(newestFirst ? own.reverse() : own));
  }
  const entries = found.slice(0, limit).map(entryInUnits);
  const next = found.length > limit ? (entries.at(-1)?.number ?? null) : null;
  return { total: sum(all, ({ span }) => span.count), entries, next };
}

export function entryInUnits(entry: Replayed): HistoryEntry {
  return { ...levelInUnits(entry), quantity: toUnits(entry.quantity), ...changeOf(entry) };
}

export function pastStock(
  source: SpanReader,
  sku: string,
  spans: readonly Span[],
  { by, time }: Moment,
): PastStock | null {
  const positions: PositionLevel[] = [];
  for (const span of spans) {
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

export function pastStockPage(walk: Walk, after: string | null, moment: Moment): PastStockPage {
  const stock: PastStock[] = [];
  const next = walk.each({ after, prefix: '' }, (sku, spans) => {
    const past = pastStock(walk, sku, spans, moment);
    if (past) stock.push(past);
  });
  return { stock, next };
}
