import type { Settings } from '../../domain/settings';
import type { Connection } from '../../runtime/service';
import type { StockFilter } from '../../schemas/queries/search';
import type { Cell } from '../../stock-files/csv-text';
import { allListedStock } from './search';

/** A list of stock as a table, with a row for each SKU. `warehouse` is empty where the figures are those of all. */
export function stockCsv(
  connection: Pick<Connection, 'queries'>,
  settings: Settings,
  filter: StockFilter,
): { headings: string[]; batches: AsyncGenerator<Cell[][]> } {
  const channels = settings.channels.map(({ name }) => name);
  async function* batches(): AsyncGenerator<Cell[][]> {
    for await (const stock of allListedStock(connection, filter)) {
      yield stock.map((row) => [
        ...[row.sku, row.name, row.type, filter.warehouse, row.onHand, row.reserved, row.free, row.incoming],
        row.states.join(' '),
        ...channels.flatMap((channel) => [row.available[channel], row.buffered[channel]]),
      ]);
    }
  }
  const own = ['sku', 'name', 'type', 'warehouse', 'on_hand', 'reserved', 'free', 'incoming', 'states'];
  const ofChannels = channels.flatMap((channel) => [`available_${channel}`, `buffered_${channel}`]);
  return { headings: [...own, ...ofChannels], batches: batches() };
}
