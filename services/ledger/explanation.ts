import type { Channel, Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import { exactText, inUnits, toUnits, unitsRoundedDown } from '../../runtime/codec/quantity';
import type { ChannelSteps, ExplainedPosition, Explanation } from '../../schemas/queries/ledger';
import {
  bufferRule,
  bufferUnits,
  channelStock,
  isListed,
  isStocked,
  percentUnits,
  syncUnits,
} from './availability/availability';
import { backorderLimitFor } from './availability/backorder-limit';
import { dueUnits } from './deliveries/incoming';
import { silentWarehouses } from './feeds/silent-warehouses';
import { allStocked, kitSpare, kitSupply } from './kits/kit-availability';
import { definitionView, partSteps } from './kits/kit-views';
import { bookedPositions } from './kits/noted-stock';
import { type StockedPart, stockedParts } from './kits/parts';
import type { Ledger } from './ledger';
import { impliedLevel, type Position, surelyPicked, withheld } from './stock/position';
import { isCatalogued, preferredPositions, type SkuRow, spareUnits } from './stock/sku';
import { positionView, publishedOn, shown } from './views';

// Each step from a SKU's positions to its availability, as `stockline explain` shows them.

function explainPosition(row: SkuRow, position: Position, settings: Settings): ExplainedPosition {
  const { announced, newest } = position;
  const newestCount = newest && {
    quantity: toUnits(newest.quantity),
    countedAt: newest.at,
    discarded: newest.discarded,
  };
  return {
    ...positionView(row, position, settings),
    ...inUnits({ implied: impliedLevel(position, settings), announced }),
    newestCount,
  };
}

/** Null for a stocked SKU. Untracked goods have none. */
type Parts = readonly StockedPart[] | null;

function whyNotOffered(row: SkuRow, parts: Parts, channel: Channel, settings: Settings): ChannelSteps['notOffered'] {
  if (row.definition?.type === 'untracked') return 'untracked';
  if (!(parts ? allStocked(parts, channel) : isStocked(row, channel, settings))) return 'no_stock_reported';
  if (!isCatalogued(row)) return 'waiting_for_catalog';
  return isListed(row, channel, settings) ? null : 'not_listed';
}

function channelSteps(ledger: Ledger, row: SkuRow, parts: Parts, channel: Channel): ChannelSteps {
  const { settings } = ledger.context;
  const positions = parts ? [] : shown(row, preferredPositions(row, channel, settings));
  const stock = parts ? kitSupply(row, parts, channel, settings).stock : channelStock(row, channel, settings);
  const rule = bufferRule(row, channel, settings);
  const perHour = parts ? 0 : (row.sales?.perHour ?? 0);
  const latencyMs = ledger.totals.channels.find((own) => own.channel === channel.name)?.latencyMs ?? 0;
  const { available, version } = publishedOn(ledger, row, channel.name);
  return {
    channel: channel.name,
    notOffered: whyNotOffered(row, parts, channel, settings),
    positions: positions.map((position) => ({ warehouse: position.warehouse, channel: position.channel })),
    ...inUnits({
      onHand: sum(positions, ({ onHand }) => onHand),
      reserved: sum(positions, ({ reserved }) => reserved),
      picked: sum(positions, (position) => surelyPicked(position, settings)),
      withheld: sum(positions, (position) => withheld(position, settings)),
      incoming: parts ? 0 : dueUnits(row, channel, settings),
      stock,
      backorderLimit: backorderLimitFor(row, channel, settings),
    }),
    ...partSteps(row, parts ?? [], channel),
    buffer: {
      ...rule,
      latencyMs,
      ...inUnits({
        minUnits: rule.minUnits,
        percentUnits: percentUnits(rule, stock),
        syncUnits: syncUnits(rule, perHour, latencyMs),
        units: bufferUnits(rule, stock, perHour, latencyMs),
      }),
    },
    paused: channel.paused,
    maxQuantity: channel.maxQuantity ?? null,
    available: unitsRoundedDown(available),
    exact: exactText(available),
    version,
    silentWarehouses: silentWarehouses(ledger, channel),
  };
}

export function explanation(ledger: Ledger, sku: string, row: SkuRow): Explanation {
  const { settings } = ledger.context;
  const parts = row.definition && stockedParts(ledger.context, row.definition);
  return {
    sku,
    definition: definitionView(row.definition),
    catalogued: isCatalogued(row),
    salesPerHour: row.sales?.perHour ?? 0,
    spare: toUnits(parts ? kitSpare(row, parts) : spareUnits(row, settings)),
    positions: shown(row, bookedPositions(row)).map((position) => explainPosition(row, position, settings)),
    channels: settings.channels.map((channel) => channelSteps(ledger, row, parts, channel)),
  };
}
