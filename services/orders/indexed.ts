import { type IndexedJournal, indexedRows } from '../../domain/indexed';
import { activeTable, closedTable } from './order-index';
import { listedOrder } from './views';

export const indexed: IndexedJournal = {
  service: 'orders',
  rows: [
    indexedRows({ kind: 'order', tables: [activeTable, closedTable], open: () => (_key, order) => listedOrder(order) }),
  ],
};
