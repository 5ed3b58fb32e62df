import type { Settings } from '../../domain/settings';
import { type Destination, type Move, moving, type Relocation } from '../../runtime/backup/relocation';
import { keyParts, type Table } from '../../runtime/table';
import { orderKey } from '../../schemas/messages/orders';
import type { Order } from './order';
import {
  activeTable,
  COUNTS_KEY,
  closedTable,
  countsTable,
  doubtedTable,
  indexEntryOf,
  noCounts,
  strandedTable,
} from './order-index';

export function relocate(to: Destination<Settings>): Relocation {
  const counts = Array.from({ length: to.partitions }, noCounts);
  const ownerOf = (key: string): string => {
    const [channel = '', orderId = ''] = keyParts(key);
    return orderKey(channel, orderId);
  };
  const counted = (table: Table<Order>): Move<unknown> =>
    moving(table, {
      move(key, order): void {
        const own = counts[to.put(table, ownerOf(key), key, order)] ?? noCounts();
        const { open, stranded, doubted } = indexEntryOf(order);
        own.open += Number(open);
        own.stranded += Number(stranded);
        own.doubted += Number(doubted);
      },
    });
  return {
    moves: [
      counted(activeTable),
      counted(closedTable),
      ...[strandedTable, doubtedTable].map((list) =>
        moving(list, { move: (key, row) => to.put(list, ownerOf(key), key, row) }),
      ),
      // The hours are only ever added up, so it does not matter which partition has them.
      moving(countsTable, { move: (_key, { hours }) => counts[0]?.hours.push(...hours) }),
    ],
    finish(): void {
      for (const [partition, row] of counts.entries()) to.putIn(countsTable, partition, COUNTS_KEY, row);
    },
  };
}
