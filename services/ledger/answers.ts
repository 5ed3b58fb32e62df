import { UNASSIGNED } from '../../domain/levels';
import { type Answer, answer } from '../../runtime/query';
import { keyParts, rowKey, scanAll, scanPage, scanWhere } from '../../runtime/table';
import {
  channelOrderQuery,
  explainQuery,
  mergedFromQuery,
  positionPageQuery,
  shippedFromQuery,
  stockHealthQuery,
  stockPageQuery,
  stockQuery,
} from '../../schemas/queries/ledger';
import { supplyQuery } from '../../schemas/queries/reports';
import { explanation } from './explanation';
import type { Ledger } from './ledger';
import { mergedFromTable } from './names/tables';
import { reservationTable } from './reservations/reservation';
import { isHidden } from './sku-upkeep/removal';
import { type SkuRow, skuTable } from './stock/sku';
import { positionLines, stockHealth, stockView, supplyOf } from './views';

export function stockAnswers(ledger: Ledger): Answer[] {
  const rows = ledger.context.rows(skuTable);
  const about = <V>(sku: string, view: (ledger: Ledger, sku: string, row: SkuRow) => V): V | null => {
    const row = rows.get(sku);
    return row ? view(ledger, sku, row) : null;
  };
  return [
    answer(stockQuery, ({ sku }) => about(sku, stockView)),
    answer(stockPageQuery, ({ withRemoved, ...page }) =>
      scanWhere(rows, page, (row) => withRemoved || !isHidden(row)).map(([sku, row]) => stockView(ledger, sku, row)),
    ),
    answer(positionPageQuery, ({ after }) => {
      const { page, next } = scanPage(rows, { after });
      const lines = page.flatMap(([sku, row]) =>
        isHidden(row) ? [] : positionLines(sku, row, ledger.context.settings),
      );
      return { lines, next };
    }),
    answer(mergedFromQuery, ({ sku }) =>
      [...scanAll(ledger.context.rows(mergedFromTable), rowKey(sku, ''))].flatMap(([key]) => keyParts(key)[1] ?? []),
    ),
    answer(shippedFromQuery, ({ sku, channel, orderId }) => {
      const [row, booked] = [rows.get(sku), ledger.context.rows(reservationTable).get(rowKey(channel, orderId, sku))];
      // After a merge, its positions are those of another SKU.
      if (!row || booked?.merges !== row.merges) return [];
      return booked.shipments
        .flatMap(({ position, writtenOff }) => (writtenOff ? [] : (row.positions[position]?.warehouse ?? [])))
        .filter((warehouse) => warehouse !== UNASSIGNED);
    }),
    answer(supplyQuery, ({ skus }) => skus.map((sku) => about(sku, supplyOf))),
    answer(explainQuery, ({ sku }) => about(sku, explanation)),
    answer(channelOrderQuery, () => ledger.totals.channels.map(({ channel }) => channel)),
    answer(stockHealthQuery, () => stockHealth(ledger)),
  ];
}
