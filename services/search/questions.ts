import type { Settings } from '../../domain/settings';
import { resolveChannel, resolveWarehouse } from '../../domain/settings/names';
import { StocklineError } from '../../runtime/errors';
import type { Asked, Matches, OrderFilter, OrderList, StockFilter, StockList } from '../../schemas/queries/search';
import type { IndexFile } from './index-file';
import { ON_CHANNEL } from './kinds';

type Answer<R> = Omit<R, 'behind'>;

export function search(file: IndexFile, settings: Settings, { q, limit }: Asked & { q: string }): Answer<Matches> {
  const { order, delivery, lot } = file.documents;
  const found = {
    skus: file.stock.find(q, limit + 1, channelsOf(settings)),
    orders: order.find(withoutChannel(file, q), limit + 1),
    deliveries: delivery.find(q, limit + 1),
    lots: lot.find(q, limit + 1),
  };
  const more = (['skus', 'orders', 'deliveries', 'lots'] as const).filter((kind) => found[kind].length > limit);
  for (const kind of more) found[kind].pop();
  return { ...found, more };
}

export function listStock(file: IndexFile, settings: Settings, filter: Asked & StockFilter): Answer<StockList> {
  const channels = channelsOf(settings);
  const channel = filter.channel && resolveChannel(settings, filter.channel)?.name;
  if (filter.channel && !channel) {
    const message = `there is no channel ${JSON.stringify(filter.channel)}; choose from ${channels.join(', ')}`;
    throw new StocklineError('not_found', message);
  }
  const warehouse = filter.warehouse && resolveWarehouse(settings, filter.warehouse).name;
  return file.stock.list({ ...filter, channel, warehouse }, filter.limit, channels);
}

/** An order is kept under the channel that it came with, which the settings may lack. */
export function listOrders(file: IndexFile, settings: Settings, filter: Asked & OrderFilter): Answer<OrderList> {
  const { order } = file.documents;
  const { state, channel, q } = filter;
  const channels = order.groups.namesAfter(ON_CHANNEL);
  const named =
    channel && (channels.includes(channel) ? channel : (resolveChannel(settings, channel)?.name ?? channel));
  const facets = [state, named && ON_CHANNEL + named].flatMap((facet) => facet || []);
  const { documents: orders, ...page } = order.list(facets, { ...filter, q: q && withoutChannel(file, q) });
  return { orders, channels, ...page };
}

function channelsOf({ channels }: Settings): string[] {
  return channels.map(({ name }) => name);
}

/** Commands and alerts write an order as `web/1001`, and that is what a person pastes. */
function withoutChannel(file: IndexFile, query: string): string {
  const [, channel = '', rest = query] = /^\s*([^/]+)\/(.+)$/.exec(query) ?? [];
  return file.documents.order.groups.having([ON_CHANNEL + channel]).rows > 0 ? rest : query;
}
