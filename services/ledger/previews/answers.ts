import { parseSettings } from '../../../domain/settings';
import { type Answer, answer } from '../../../runtime/query';
import { scanPage } from '../../../runtime/table';
import { countsPreviewQuery, placesQuery, settingsPreviewQuery } from '../../../schemas/queries/previews';
import type { Ledger } from '../ledger';
import { skuTable } from '../stock/sku';
import { previewCounts, stockByPlace } from './counts-preview';
import { previewSettings } from './settings-preview';

export function previewAnswers(ledger: Ledger): Answer[] {
  const rows = ledger.context.rows(skuTable);
  return [
    answer(countsPreviewQuery, (request) => previewCounts(ledger, request)),
    answer(placesQuery, ({ countedAt, after }) => {
      const { page, next } = scanPage(rows, { after });
      return { places: stockByPlace(ledger, page, countedAt), next };
    }),
    answer(settingsPreviewQuery, ({ settings, after }) => {
      const { page, next } = scanPage(rows, { after });
      return { losses: previewSettings(ledger, page, parseSettings(settings)), next };
    }),
  ];
}
