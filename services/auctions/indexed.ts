import { type IndexedJournal, indexedRows } from '../../domain/indexed';
import { formatTime } from '../../runtime/wire/time';
import type { ListedLot } from '../../schemas/queries/search';
import type { Lot } from './lot';
import { TABLES } from './tables';

function listedLot(_key: string, { lotId, status, endsAt }: Lot): ListedLot {
  return { lotId, status, endsAt: formatTime(endsAt) };
}

export const indexed: IndexedJournal = {
  service: 'auctions',
  rows: [indexedRows({ kind: 'lot', tables: [TABLES.lots], open: () => listedLot })],
};
