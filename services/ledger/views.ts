import type { Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import { fromUnits, inUnits, toUnits, unitsRoundedDown } from '../../runtime/codec/quantity';
import type { PositionLine, PositionView, StockHealth, StockView } from '../../schemas/queries/ledger';
import type { Supply } from '../../schemas/queries/reports';
import { incomingAt } from './deliveries/incoming';
import { doubtedUnits } from './feeds/doubt';
import { definitionView } from './kits/kit-views';
import { bookedPositions } from './kits/noted-stock';
import type { Ledger } from './ledger';
import { isUnmatched } from './sku-upkeep/answers';
import { isHidden } from './sku-upkeep/removal';
import { countedAt, isReported, isSellable, type Position, surelyPicked, withheld } from './stock/position';
import { isCatalogued, type Published, type SkuRow } from './stock/sku';
import { recentDrift } from './stock/totals';

export function publishedOn({ totals }: Ledger, row: SkuRow, name: string): Published {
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

export function positionView(row: SkuRow, position: Position, settings: Settings): PositionView {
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

export function positionLines(sku: string, row: SkuRow, settings: Settings): PositionLine[] {
  return shown(row, bookedPositions(row)).map((at) => {
    const { onHand, reserved, free, picked, inDoubt, incoming } = heldIn(row, [at], settings);
    return { sku, cells: [at.warehouse, at.channel, onHand, reserved, free, picked, inDoubt, incoming] };
  });
}

export function stockView(ledger: Ledger, sku: string, row: SkuRow): StockView {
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

export function supplyOf({ context }: Ledger, sku: string, row: SkuRow): Supply | null {
  if (row.definition || isHidden(row) || isUnmatched(sku, row)) return null;
  const { free, incoming } = heldIn(row, row.positions, context.settings);
  const dates = (row.incoming ?? []).flatMap(({ dueAt }) => dueAt ?? []);
  return { free: fromUnits(free), incoming: fromUnits(incoming), dueAt: dates.length > 0 ? Math.min(...dates) : null };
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
