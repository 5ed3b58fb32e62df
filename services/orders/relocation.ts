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
import { rejectionSweepTable } from './rejection-sweep';
import { rejectionsSinceBackup, replayedTable } from './replayed-rejections';

export async function relocate(to: Destination<Settings>): Promise<Relocation> {
  const replayed = await rejectionsSinceBackup(to);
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
      // The backup may have been taken in the middle of an earlier replay.
      moving(replayedTable, {
        move: (key, row) =>
          replayed.set(key, {
            restoredAt: to.connection.clock.now(),
            lines: [...row.lines, ...(replayed.get(key)?.lines ?? [])],
          }),
      }),
      // Each new partition makes the sweep again.
      moving(rejectionSweepTable, {}),
    ],
    finish(): void {
      for (const [key, row] of replayed) to.put(replayedTable, ownerOf(key), key, row);
      for (const [partition, row] of counts.entries()) to.putIn(countsTable, partition, COUNTS_KEY, row);
    },
  };
}
