import { type IndexedJournal, indexedRows } from '../../domain/indexed';
import { entryTable } from './tables';

export const indexed: IndexedJournal = {
  service: 'skus',
  rows: [
    indexedRows({
      kind: 'name',
      tables: [entryTable],
      open:
        () =>
        (_sku, { name }) =>
          name,
    }),
  ],
};
