import { pagesOf } from '../../client/queries/pages';
import { allStock, allStockThen } from '../../client/queries/stock';
import type { Connection } from '../../runtime/service';
import { biddersPageQuery, lotsPageQuery } from '../../schemas/queries/auctions';
import { firstName } from './traffic/renames';

const BALANCES = ['onHand', 'reserved', 'picked', 'withheld', 'incoming'] as const;

export type Live = Awaited<ReturnType<typeof readLive>>;

/** What the running services answer. Positions are by `sku/warehouse`. */
export async function readLive(connection: Connection) {
  const byKey = async (question, keyOf) => {
    const rows = new Map();
    for await (const page of pagesOf(connection.queries, question, 0, keyOf)) {
      for (const row of page) rows.set(keyOf(row), row);
    }
    return rows;
  };
  return {
    stock: await positionsOf(allStock(connection)),
    history: await positionsOf(allStockThen(connection, { by: 'bookedAt', time: Date.UTC(2200, 0) })),
    lots: await byKey(lotsPageQuery, ({ lotId }) => lotId),
    bidders: await byKey(biddersPageQuery, ({ bidder }) => bidder),
  };
}

async function positionsOf(pages) {
  const found = new Map<string, Record<(typeof BALANCES)[number], number>>();
  for await (const page of pages) {
    for (const { sku, positions } of page) {
      for (const position of positions) {
        const key = `${firstName(sku)}/${position.warehouse}`;
        const sum = found.get(key) ?? { onHand: 0, reserved: 0, picked: 0, withheld: 0, incoming: 0 };
        for (const balance of BALANCES) sum[balance] += position[balance] ?? 0;
        found.set(key, sum);
      }
    }
  }
  return found;
}
