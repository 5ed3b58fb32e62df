import { publishedSettings } from '../client/admin/settings';
import { allRows, pagesOf } from '../client/queries/pages';
import { readTopic } from '../client/topics/read-topic';
import type { Query } from '../runtime/query';
import type { Connection } from '../runtime/service';
import { deadLettersTopic } from '../runtime/topic';
import type { Json } from '../runtime/wire';
import { type BidderView, biddersPageQuery, type LotView, lotsPageQuery } from '../schemas/queries/auctions';
import { type PageRequest, type StockView, stockPageQuery } from '../schemas/queries/ledger';
import { outboundTopics } from '../schemas/topics';

export type Report = Readonly<{
  stock: Record<string, Pick<StockView, 'onHand' | 'reserved' | 'incoming' | 'available'>>;
  lots: Record<string, LotView>;
  bidders: Record<string, Omit<BidderView, 'bidder'>>;
  topics: Record<string, Json[]>;
}>;

/** All of a deployment's state and output, as `simulate` prints it. */
export async function reportOf(connection: Connection): Promise<Report> {
  const { queries } = connection;
  async function byKey<R, V>(
    question: Query<PageRequest, R[]>,
    keyOf: (row: R) => string,
    view: (row: R) => V,
  ): Promise<Record<string, V>> {
    const entries: [string, V][] = [];
    for (let partition = 0; partition < (await queries.partitions(question.service)); partition++) {
      for await (const page of pagesOf(queries, question, partition, keyOf)) {
        for (const row of page) entries.push([keyOf(row), view(row)]);
      }
    }
    return Object.fromEntries(entries);
  }

  const { channels } = await publishedSettings(connection);
  const topics: Record<string, Json[]> = {};
  for (const { name } of [...outboundTopics(channels.map((channel) => channel.name)), deadLettersTopic]) {
    topics[name] = (await allRows(readTopic(connection, name))).map(({ value }) => value);
  }
  return {
    stock: await byKey(
      stockPageQuery,
      ({ sku }) => sku,
      ({ onHand, reserved, incoming, available }) => ({ onHand, reserved, incoming, available }),
    ),
    lots: await byKey(
      lotsPageQuery,
      ({ lotId }) => lotId,
      (lot) => lot,
    ),
    bidders: await byKey(
      biddersPageQuery,
      ({ bidder }) => bidder,
      ({ strikes, deposit }) => ({ strikes, deposit }),
    ),
    topics,
  };
}
