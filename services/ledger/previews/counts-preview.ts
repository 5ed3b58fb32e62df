import assert from 'node:assert';
import { placeKey } from '../../../domain/levels';
import { addUnits, fromUnits, inUnits, toUnits } from '../../../runtime/codec/quantity';
import {
  type CountChanges,
  type CountsPreview,
  type CountsPreviewRequest,
  type LevelChange,
  largestChanges,
  NO_CHANGES,
  type PlaceStock,
  type PreviewRow,
} from '../../../schemas/queries/previews';
import { readOnlySku, unitsAtRisk } from '../complete-snapshots/omissions';
import { countTime, judgeCount } from '../counts/count-rules';
import { levelFrom } from '../counts/counts';
import { bookedPositions, isOnlyNoted } from '../kits/noted-stock';
import type { Ledger } from '../ledger';
import { impliedLevel, type Position } from '../stock/position';
import { findPosition, type Sku, type SkuRow } from '../stock/sku';

/** Judges a file's rows by the count rules, and books none of them. */
export function previewCounts(ledger: Ledger, { countedAt, places, rows }: CountsPreviewRequest): CountsPreview {
  const byPlace = Object.fromEntries(Object.keys(places).map((place) => [place, { ...NO_CHANGES }]));
  const changed: LevelChange[] = [];
  const renamed: PreviewRow[] = [];
  for (const [sku, place, units] of rows) {
    const [where, changes] = [places[place], byPlace[place]];
    assert(where && changes, `${sku} has the unknown place ${place}`);
    const row = ledger.peek(sku);
    if (row?.definition?.type === 'name') {
      renamed.push([row.definition.sku, place, units]);
      continue;
    }
    if (row && isOnlyNoted(row.definition)) continue;
    const position = row && findPosition(row, where.warehouse, where.channel);
    const from = position ? impliedLevel(position, ledger.context.settings) : 0;
    if (from > 0) changes.stocked++;
    if (position && unitsAtRisk(ledger, sku, row, position, countedAt) > 0) changes.atRisk++;
    if (units === null) continue;
    const quantity = fromUnits(units);
    changes[position && isInUse(position) ? 'known' : 'opened']++;
    const to = position ? levelAfter(ledger, readOnlySku(sku, row), position, quantity, countedAt, changes) : quantity;
    if (to === null || to === from) continue;
    changes[to > from ? 'raised' : 'lowered']++;
    const total = to > from ? 'unitsGained' : 'unitsLost';
    changes[total] = addUnits(changes[total], toUnits(Math.abs(to - from)));
    if (from > 0 && to <= 0) changes.emptied++;
    if (position) changed.push({ sku, place, ...inUnits({ from, to }) });
  }
  return { byPlace, largest: largestChanges(changed), renamed };
}

/** The level that a count would imply, or null if it would leave that as it is. */
function levelAfter(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  quantity: number,
  statedAt: number,
  changes: CountChanges,
): number | null {
  const { staleCounts } = ledger.context.settings;
  // The command has checked that the time is not in the future by more than a clock's error.
  const at = countTime(position, statedAt, Infinity);
  const verdict = judgeCount(position, quantity, statedAt, at, staleCounts);
  if (verdict === 'superseded') changes.older++;
  if (verdict === 'repeat') changes.repeated++;
  if (verdict === 'stale') changes.stale++;
  if (verdict === 'superseded' || verdict === 'repeat' || (verdict === 'stale' && staleCounts === 'strict'))
    return null;
  return levelFrom(ledger, sku, position, quantity, at);
}

export function stockByPlace(ledger: Ledger, rows: readonly [string, SkuRow][], countedAt: number): PlaceStock[] {
  const places = new Map<string, PlaceStock>();
  for (const [sku, row] of rows) {
    for (const position of bookedPositions(row).filter(isInUse)) {
      const { warehouse, channel } = position;
      const place = places.get(placeKey(position)) ?? { warehouse, channel, stocked: 0, units: 0, atRisk: 0 };
      places.set(placeKey(position), place);
      const level = impliedLevel(position, ledger.context.settings);
      if (level > 0) place.stocked++;
      place.units = addUnits(place.units, toUnits(Math.max(0, level)));
      if (unitsAtRisk(ledger, sku, row, position, countedAt) > 0) place.atRisk++;
    }
  }
  return [...places.values()];
}

/** Positions are never removed, so one that only an order or an undone snapshot opened must not make its place known. */
function isInUse({ newest, onHand }: Position): boolean {
  return newest !== null || onHand !== 0;
}
