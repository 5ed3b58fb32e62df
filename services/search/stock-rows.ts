/** How an indexed SKU is filtered and shown. */
import type { ChannelOffer, IndexedStock, WarehouseLevel } from '../../domain/indexed';
import { sum } from '../../domain/sum';
import { inUnits, toUnits, unitsRoundedDown } from '../../runtime/codec/quantity';
import type { ListedStock, StockFilter } from '../../schemas/queries/search';
import { STOCK_STATES, type StockState } from '../../schemas/queries/stock-filters';

export const IN_WAREHOUSE = 'in ';
const IN_ALL = 'all';

type Scope = Pick<StockFilter, 'warehouse' | 'channel'>;
type Figures = Readonly<{ onHand: number; reserved: number; free: number; incoming: number }>;
/** A SKU's figures in one warehouse, or in all of them if `place` is empty. */
export type StockRow = Figures & Readonly<{ place: string; facets: readonly string[] }>;

const isOut = ([, available, buffered]: ChannelOffer): boolean => available + buffered === 0;
const isHidden = ([, available, buffered]: ChannelOffer): boolean => available === 0 && buffered > 0;

/** A SKU in one warehouse has one row, which serves both that warehouse's list and the whole one. */
export function rowsOf(stock: IndexedStock): StockRow[] {
  const { levels, offers } = stock;
  const ofChannels: string[] = [];
  for (const offer of offers) {
    ofChannels.push(`on ${offer[0]}`);
    if (isOut(offer)) ofChannels.push(`out ${offer[0]}`);
    if (isHidden(offer)) ofChannels.push(`hidden ${offer[0]}`);
  }
  const row = (place: string, own: readonly WarehouseLevel[]): StockRow => {
    const facets = place === '' ? [IN_ALL] : [];
    if (own.length === 1) facets.push(IN_WAREHOUSE + own[0]?.[0]);
    facets.push(...statesOf(stock, own, null), ...ofChannels);
    return { place, facets, ...figuresOf(own) };
  };
  return [row('', levels), ...(levels.length > 1 ? levels.map((level) => row(level[0], [level])) : [])];
}

/** The facets of the rows that pass a filter. */
export function facetsFor({ warehouse, channel }: Scope, only?: StockState): string[] {
  const facets = [warehouse === undefined ? IN_ALL : IN_WAREHOUSE + warehouse];
  if (channel !== undefined) facets.push(`on ${channel}`);
  if (only) facets.push(channel !== undefined && (only === 'out' || only === 'hidden') ? `${only} ${channel}` : only);
  return facets;
}

/** `channels` are those of the settings. */
export function listedStock(
  { sku, name, stock }: Readonly<{ sku: string; name: string | null; stock: IndexedStock }>,
  channels: readonly string[],
  { warehouse, channel }: Scope = {},
): ListedStock {
  const levels = stock.levels.filter(([own]) => own === (warehouse ?? own));
  const offers = stock.offers.filter(([own]) => channels.includes(own));
  return {
    sku,
    name,
    type: stock.type,
    ...inUnits({ ...figuresOf(levels), short: stock.short ?? 0 }),
    states: statesOf(stock, levels, offers.find(([own]) => own === channel) ?? null),
    available: Object.fromEntries(offers.map(([own, available]) => [own, unitsRoundedDown(available)])),
    buffered: Object.fromEntries(offers.map(([own, , buffered]) => [own, toUnits(buffered)])),
  };
}

function figuresOf(levels: readonly WarehouseLevel[]): Figures {
  const total = (column: 1 | 2 | 3 | 4): number => sum(levels, (level) => level[column]);
  return { onHand: total(1), reserved: total(2), free: total(3), incoming: total(4) };
}

/** With an `offer`, out and hidden are about its channel. A kit or a name has no stock, so its channels tell for it. */
function statesOf(stock: IndexedStock, levels: readonly WarehouseLevel[], offer: ChannelOffer | null): StockState[] {
  const { type, offers } = stock;
  const empty = type === 'stock' ? figuresOf(levels).free <= 0 : type !== 'untracked' && offers.every(isOut);
  const holds: Record<StockState, boolean> = {
    out: offer ? isOut(offer) : empty,
    low: stock.low === true,
    negative: levels.some(([, onHand]) => onHand < 0),
    oversold: stock.short !== undefined,
    hidden: offer ? isHidden(offer) : offers.some(isHidden),
    unmatched: stock.unmatched === true,
  };
  return STOCK_STATES.filter((state) => holds[state]);
}
