import { sum } from '../../../domain/sum';
import { inUnits } from '../../../runtime/codec/quantity';
import { type Answer, answer } from '../../../runtime/query';
import { scanPage } from '../../../runtime/table';
import { contentsQuery, matchingQuery, type UnmatchedSku } from '../../../schemas/queries/ledger';
import type { Ledger } from '../ledger';
import { UNSOLD_LOTS } from '../stock/reserved-units';
import { hasReport, reservedUnits, type SkuRow, skuTable } from '../stock/sku';
import { contentsOf, isHidden } from './removal';

export function upkeepAnswers({ context }: Ledger): Answer[] {
  const rows = context.rows(skuTable);
  return [
    answer(contentsQuery, ({ sku }) => {
      const row = rows.get(sku);
      return row && !isHidden(row) ? { contents: contentsOf(row) } : null;
    }),
    answer(matchingQuery, ({ after }) => {
      const { page, next } = scanPage(rows, { after });
      const listed = page.filter(([, row]) => !isHidden(row));
      return {
        known: listed.filter(([, row]) => isKnown(row)).map(([sku]) => sku),
        unmatched: listed.flatMap(([sku, row]) => (isKnown(row) ? [] : (unmatchedView(sku, row) ?? []))),
        next,
      };
    }),
  ];
}

export function isUnmatched(sku: string, row: SkuRow): boolean {
  return !isKnown(row) && unmatchedView(sku, row) !== null;
}

function isKnown(row: SkuRow): boolean {
  return row.definition !== null || hasReport(row) || row.incoming !== null;
}

/** Null for a SKU that nothing depends on, such as one that only the catalogue has named. */
function unmatchedView(sku: string, row: SkuRow): UnmatchedSku | null {
  const reserved = reservedUnits(row);
  const shipped = sum(row.positions, ({ onHand }) => Math.max(0, -onHand));
  const isPart = (row.subscribers?.partitions.length ?? 0) > 0;
  if (reserved + shipped === 0 && !isPart) return null;
  const channels = new Set(row.positions.flatMap(({ reservedFor }) => reservedFor.map(({ channel }) => channel)));
  channels.delete(UNSOLD_LOTS);
  return { sku, ...inUnits({ reserved, shipped }), channels: [...channels].sort(), isPart };
}
