import type { Channel, Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import { exactText, fromUnits, inUnits, toUnits, unitsRoundedDown } from '../../runtime/codec/quantity';
import { type Answer, answer } from '../../runtime/query';
import { scanPage, scanWhere } from '../../runtime/table';
import {
  type ChannelSteps,
  channelOrderQuery,
  type ExplainedPosition,
  type Explanation,
  explainQuery,
  type PositionLine,
  type PositionView,
  positionPageQuery,
  type StockHealth,
  type StockView,
  stockHealthQuery,
  stockPageQuery,
  stockQuery,
} from '../../schemas/queries/ledger';
import { type Supply, supplyQuery } from '../../schemas/queries/reports';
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
import { dueUnits, incomingAt } from './deliveries/incoming';
import { doubtedUnits } from './feeds/doubt';
import { silentWarehouses } from './feeds/silent-warehouses';
import { allStocked, kitSpare, kitSupply } from './kits/kit-availability';
import { definitionView, partSteps } from './kits/kit-views';
import { bookedPositions } from './kits/noted-stock';
import { type StockedPart, stockedParts } from './kits/parts';
import type { Ledger } from './ledger';
import { isHidden } from './sku-upkeep/removal';
import {
  countedAt,
  impliedLevel,
  isReported,
  isSellable,
  type Position,
  surelyPicked,
  withheld,
} from './stock/position';
import { isCatalogued, type Published, preferredPositions, type SkuRow, skuTable, spareUnits } from './stock/sku';
import { recentDrift } from './stock/totals';

export function stockAnswers(ledger: Ledger): Answer[] {
  const rows = ledger.context.rows(skuTable);
  const about = <V>(sku: string, view: (ledger: Ledger, sku: string, row: SkuRow) => V): V | null => {
    const row = rows.get(sku);
    return row ? view(ledger, sku, row) : null;
  };
  return [
    answer(stockQuery, ({ sku }) => about(sku, stockView)),
    answer(stockPageQuery, ({ withRemoved, ...page }) =>
      scanWhere(rows, page, (row) => withRemoved || !isHidden(row)).map(([sku, row]) => stockView(ledger, sku, row)),
    ),
    answer(positionPageQuery, ({ after }) => {
      const { page, next } = scanPage(rows, { after });
      const lines = page.flatMap(([sku, row]) =>
        isHidden(row) ? [] : positionLines(sku, row, ledger.context.settings),
      );
      return { lines, next };
    }),
    answer(supplyQuery, ({ skus }) => skus.map((sku) => about(sku, supplyOf))),
    answer(explainQuery, ({ sku }) => about(sku, explanation)),
    answer(channelOrderQuery, () => ledger.totals.channels.map(({ channel }) => channel)),
    answer(stockHealthQuery, () => stockHealth(ledger)),
  ];
}

function publishedOn({ totals }: Ledger, row: SkuRow, name: string): Published {
  const index = totals.channels.findIndex(({ channel }) => channel === name);
  return row.published[index] ?? { available: 0, version: 0, buffered: 0 };
}

/** A position that only orders have used, such as `(unassigned)`, is left out once it is empty. */
export function shown(row: SkuRow, positions: readonly Position[]): Position[] {
  return positions.filter((at) => isReported(at) || at.onHand !== 0 || at.reserved !== 0 || incomingAt(row, at) > 0);
}

type Held = Pick<StockView, 'onHand' | 'reserved' | 'incoming' | 'picked' | 'inDoubt' | 'free'>;

function heldIn(row: SkuRow, positions: readonly Position[], settings: Settings): Held {
  return inUnits(heldQuantities(row, positions, settings));
}

export function heldQuantities(row: SkuRow, positions: readonly Position[], settings: Settings): Held {
  return {
    onHand: sum(positions, ({ onHand }) => onHand),
    reserved: sum(positions, ({ reserved }) => reserved),
    incoming: sum(positions, (position) => incomingAt(row, position)),
    picked: sum(positions, ({ picked }) => picked),
    inDoubt: sum(positions, (position) => doubtedUnits(position, settings)),
    free: sum(positions, (position) => position.onHand - position.reserved + surelyPicked(position, settings)),
  };
}

function positionView(row: SkuRow, position: Position, settings: Settings): PositionView {
  const { warehouse, channel, updatedAt } = position;
  return {
    warehouse,
    channel,
    ...heldIn(row, [position], settings),
    withheld: toUnits(withheld(position, settings)),
    sellable: isSellable(position, settings),
    countedAt: countedAt(position),
    updatedAt,
  };
}

function positionLines(sku: string, row: SkuRow, settings: Settings): PositionLine[] {
  return shown(row, bookedPositions(row)).map((at) => {
    const { onHand, reserved, free, picked, inDoubt, incoming } = heldIn(row, [at], settings);
    return { sku, cells: [at.warehouse, at.channel, onHand, reserved, free, picked, inDoubt, incoming] };
  });
}

function stockView(ledger: Ledger, sku: string, row: SkuRow): StockView {
  const { settings } = ledger.context;
  const byChannel = (of: (published: Published) => number): Record<string, number> =>
    Object.fromEntries(settings.channels.map(({ name }) => [name, of(publishedOn(ledger, row, name))]));
  const positions = shown(row, bookedPositions(row));
  return {
    sku,
    definition: definitionView(row.definition),
    ...heldIn(row, positions, settings),
    available: byChannel(({ available }) => unitsRoundedDown(available)),
    versions: byChannel(({ version }) => version),
    catalogued: isCatalogued(row),
    entries: row.entries,
    positions: positions.map((position) => positionView(row, position, settings)),
  };
}

function supplyOf({ context }: Ledger, _sku: string, row: SkuRow): Supply | null {
  if (row.definition || isHidden(row)) return null;
  const { free, incoming } = heldIn(row, row.positions, context.settings);
  const dates = (row.incoming ?? []).flatMap(({ dueAt }) => dueAt ?? []);
  return { free: fromUnits(free), incoming: fromUnits(incoming), dueAt: dates.length > 0 ? Math.min(...dates) : null };
}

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

function explanation(ledger: Ledger, sku: string, row: SkuRow): Explanation {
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

export function stockHealth({ totals, context }: Ledger): StockHealth {
  const drift = recentDrift(totals, context.now);
  return {
    skus: totals.skus,
    bookUnits: toUnits(sum(drift, ({ bookUnits }) => bookUnits)),
    driftUnits: toUnits(sum(drift, ({ driftUnits }) => driftUnits)),
    channels: context.settings.channels.map(({ name: channel }) => {
      const own = totals.channels.find((known) => known.channel === channel);
      const { stockedSkus = 0, hiddenSkus = 0, offeredUnits = 0, bufferedUnits = 0 } = own ?? {};
      return { channel, stockedSkus, hiddenSkus, ...inUnits({ offeredUnits, bufferedUnits }) };
    }),
  };
}
