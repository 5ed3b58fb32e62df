import type { Context } from '../../domain/service';
import { type Answer, answer } from '../../runtime/query';
import { keyParts, rowKey, scanWhere } from '../../runtime/table';
import { catalogEntriesQuery, catalogPageQuery, holdersQuery } from '../../schemas/queries/skus';
import { holderTable } from './definitions/graph';
import { entryView } from './entry-view';
import { entryTable } from './tables';

export function listAnswers(context: Context): Answer[] {
  const entries = context.rows(entryTable);
  return [
    answer(catalogPageQuery, (page) =>
      scanWhere(entries, page, ({ removed }) => !removed).map(([sku, entry]) => entryView(sku, entry)),
    ),
    answer(catalogEntriesQuery, ({ skus }) =>
      skus.flatMap((sku) => {
        const entry = entries.get(sku);
        return entry && !entry.removed ? entryView(sku, entry) : [];
      }),
    ),
    answer(holdersQuery, ({ sku, limit }) =>
      context
        .rows(holderTable)
        .scan({ prefix: rowKey(sku, ''), limit })
        .map(([key]) => keyParts(key)[1] ?? ''),
    ),
  ];
}
