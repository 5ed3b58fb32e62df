import {
  type ChannelOffer,
  type Describe,
  type IndexedJournal,
  type IndexedStock,
  indexedRows,
  type WarehouseLevel,
} from '../../domain/indexed';
import type { Environment } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { resolveChannel } from '../../domain/settings/names';
import { groupBy } from '../../runtime/collections';
import { channelOrderQuery } from '../../schemas/queries/ledger';
import { isListed } from './availability/availability';
import { deliveryTable } from './deliveries/tables';
import { deliverySummary } from './deliveries/views';
import { bookedPositions } from './kits/noted-stock';
import { isUnmatched } from './sku-upkeep/answers';
import { isHidden } from './sku-upkeep/removal';
import { type SkuRow, skuTable, spareUnits } from './stock/sku';
import { heldQuantities, shown } from './views';

export const indexed: IndexedJournal = {
  service: 'ledger',
  rows: [
    indexedRows({ kind: 'stock', tables: [skuTable], open: describeStock }),
    indexedRows({
      kind: 'delivery',
      tables: [deliveryTable],
      open: (env) => (id, row) => deliverySummary(id, row, env.clock.now()),
    }),
  ],
  dependsOn: ({ warehouses }) => [...warehouses].flatMap(([name, { reportsPicks }]) => (reportsPicks ? name : [])),
};

function describeStock(env: Environment): Describe<SkuRow, IndexedStock> {
  // A row has its channels by number, and a compacted journal may name them only at its end. The list only grows.
  const channelsOf = new Map<number, readonly string[]>();
  return async (sku, row, partition) => {
    if (isHidden(row)) return null;
    let channels = channelsOf.get(partition) ?? [];
    if (channels.length < row.published.length) {
      channels = await env.queries.askPartition(channelOrderQuery, partition, null);
      channelsOf.set(partition, channels);
    }
    const settings = env.settings();
    return {
      type: row.definition?.type ?? 'stock',
      levels: levelsOf(row, settings),
      offers: offersOf(row, channels, settings),
      low: row.low || undefined,
      unmatched: isUnmatched(sku, row) || undefined,
      short: row.oversold ? -spareUnits(row, settings) : undefined,
    };
  };
}

function levelsOf(row: SkuRow, settings: Settings): WarehouseLevel[] {
  const byWarehouse = groupBy(shown(row, bookedPositions(row)), ({ warehouse }) => warehouse);
  return [...byWarehouse].map(([warehouse, positions]) => {
    const { onHand, reserved, free, incoming } = heldQuantities(row, positions, settings);
    return [warehouse, onHand, reserved, free, incoming];
  });
}

/** A channel that the settings lack is kept, because this process may not have read them yet. */
function offersOf(row: SkuRow, channels: readonly string[], settings: Settings): ChannelOffer[] {
  const offers: ChannelOffer[] = [];
  for (const [index, { available, buffered, version }] of row.published.entries()) {
    const name = channels[index] ?? '';
    const channel = resolveChannel(settings, name);
    if (version > 0 && (!channel || isListed(row, channel, settings))) offers.push([name, available, buffered]);
  }
  return offers;
}
