import { parseSettings } from '../../../domain/settings';
import { type Answer, answer } from '../../../runtime/query';
import { countsPreviewQuery, placesQuery, settingsPreviewQuery } from '../../../schemas/queries/previews';
import type { Ledger } from '../ledger';
import { type SkuRow, skuTable } from '../stock/sku';
import { previewCounts, stockByPlace } from './counts-preview';
import { previewSettings } from './settings-preview';

/** Few enough that an order hardly waits for a page. */
const PAGE_SKUS = 1000;

export function previewAnswers(ledger: Ledger): Answer[] {
  const page = (after: string | null): Readonly<{ rows: [string, SkuRow][]; next: string | null }> => {
    const rows = ledger.context.rows(skuTable).scan({ after, limit: PAGE_SKUS });
    return { rows, next: rows[PAGE_SKUS - 1]?.[0] ?? null };
  };
  return [
    answer(countsPreviewQuery, (request) => previewCounts(ledger, request)),
    answer(placesQuery, ({ countedAt, after }) => {
      const { rows, next } = page(after);
      return { places: stockByPlace(ledger, rows, countedAt), next };
    }),
    answer(settingsPreviewQuery, ({ settings, after }) => {
      const { rows, next } = page(after);
      return { losses: previewSettings(ledger, rows, parseSettings(settings)), next };
    }),
  ];
}
