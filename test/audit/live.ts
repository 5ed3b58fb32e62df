import { pagesOf } from '../../client/queries/pages';
import { allStock, allStockThen } from '../../client/queries/stock';
import type { Connection } from '../../runtime/service';
import { biddersPageQuery, lotsPageQuery } from '../../schemas/queries/auctions';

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
  const found = new Map<string, { onHand: number; reserved: number }>();
  for await (const page of pages) {
    for (const { sku, positions } of page) {
      for (const { warehouse, onHand, reserved } of positions) {
        const sum = found.get(`${sku}/${warehouse}`) ?? { onHand: 0, reserved: 0 };
        found.set(`${sku}/${warehouse}`, { onHand: sum.onHand + onHand, reserved: sum.reserved + reserved });
      }
    }
  }
  return found;
}
