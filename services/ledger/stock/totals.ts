import {
  added,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  record,
  text,
  time,
} from '../../../runtime/codec/shape';
import { type Rows, table } from '../../../runtime/table';
import { DAY_MS, quantitySum } from '../../../schemas/values';
import type { Published } from './sku';

const DRIFT_DAYS = 7;

const channelTotalsShape = record('ChannelTotals', {
  channel: identifier,
  latencyMs: integer,
  stockedSkus: integer,
  hiddenSkus: integer,
  offeredUnits: quantitySum,
  bufferedUnits: quantitySum,
});
export type ChannelTotals = Infer<typeof channelTotalsShape>;

const driftDay = record('DriftDay', { day: integer, bookUnits: quantitySum, driftUnits: quantitySum });
type DriftDay = Infer<typeof driftDay>;

/** A partition's one row of running sums, kept up to date so that nothing has to scan for them. */
const totalsShape = record('Totals', {
  skus: integer,
  /** Every channel that there has ever been, in the order of each SKU's `published`. */
  channels: list(channelTotalsShape),
  drift: list(driftDay),
  /** The settings behind what is published. */
  publishedUnder: text,
  snapshots: integer,
  /** The time of the newest complete snapshot of any scope. Later events need not look for one. */
  completeUpTo: optional(time),
  /** 0, or after a restore a version above all that were ever published. A SKU's first version comes next. */
  versionFloor: integer,
  /** The warehouses of the settings that have sent a count or an increment, to any partition. */
  reportingWarehouses: added(2, list(identifier), []),
});
export type Totals = Infer<typeof totalsShape>;
export const totalsTable = table('totals', totalsShape);
export const TOTALS_KEY = '';

export function readTotals(rows: Rows<Totals>): Totals {
  return rows.get(TOTALS_KEY) ?? emptyTotals();
}

export function emptyTotals(): Totals {
  return {
    skus: 0,
    channels: [],
    drift: [],
    publishedUnder: '',
    snapshots: 0,
    completeUpTo: null,
    versionFloor: 0,
    reportingWarehouses: [],
  };
}

export function totalsOf(totals: Totals, channel: string): ChannelTotals {
  let channelTotals = totals.channels.find((known) => known.channel === channel);
  if (!channelTotals) {
    channelTotals = { channel, latencyMs: 0, stockedSkus: 0, hiddenSkus: 0, offeredUnits: 0, bufferedUnits: 0 };
    totals.channels.push(channelTotals);
  }
  return channelTotals;
}

function tally(channelTotals: ChannelTotals, { available, buffered }: Published, sign: 1 | -1): void {
  channelTotals.offeredUnits += sign * available;
  channelTotals.bufferedUnits += sign * buffered;
  if (available + buffered > 0) channelTotals.stockedSkus += sign;
  if (available === 0 && buffered > 0) channelTotals.hiddenSkus += sign;
}

export function changePublished(
  channelTotals: ChannelTotals,
  published: Published,
  available: number,
  buffered: number,
): void {
  tally(channelTotals, published, -1);
  published.available = available;
  published.buffered = buffered;
  tally(channelTotals, published, 1);
}

export function recentDrift(totals: Totals, now: number): DriftDay[] {
  return totals.drift.filter(({ day }) => day > Math.floor(now / DAY_MS) - DRIFT_DAYS);
}

export function tallyCount(totals: Totals, level: number, book: number, now: number): void {
  const day = Math.floor(now / DAY_MS);
  let today = totals.drift.at(-1);
  if (!today || today.day < day) {
    today = { day, bookUnits: 0, driftUnits: 0 };
    totals.drift = [...recentDrift(totals, now), today];
  }
  today.bookUnits += Math.abs(book);
  today.driftUnits += Math.abs(level - book);
}
