import { fromUnits, toUnits } from '../runtime/codec/quantity';
import {
  changed,
  decimal,
  described,
  identifier,
  integerIn,
  optional,
  quantity,
  quantityIn,
  record,
  type Shape,
} from '../runtime/codec/shape';

/** Far above any real stock, and low enough that a position's balances still add up exactly in thousandths. */
export const MAX_UNITS = 1e12;
export const MAX_QUANTITY = fromUnits(MAX_UNITS);
export const MAX_MONEY = 1e14;

export const units: Shape<number> = quantityIn(-MAX_UNITS, MAX_UNITS);
/** A lot's goods are whole, so the auctions service holds them in units and not in thousandths. */
export const wholeUnits: Shape<number> = integerIn(1, MAX_UNITS);
/** A sum of very many quantities, which may pass what a packed integer holds. */
export const quantitySum: Shape<number> = changed(2, {
  before: decimal,
  after: quantity,
  upgrade: fromUnits,
  downgrade: toUnits,
});
export const money: Shape<number> = described('Whole minor units, such as cents.', integerIn(0, MAX_MONEY));

/** Outbound quantities are whole numbers, so that a channel which sells only whole units can take them as they are. */
export function exactOf(field: string): Shape<string | null> {
  return described(`The unrounded \`${field}\`, such as "7.5", if it has a fraction.`, optional(identifier));
}

export const stockChannel = described(
  'The channel that this stock is set aside for. Without one, all channels share it.',
  optional(identifier),
);

export const bufferOverride = record('BufferOverride', {
  minUnits: optional(quantityIn(0, MAX_UNITS)),
  percent: optional(decimal),
  syncCover: optional(decimal),
  lastUnitsChannel: optional(identifier),
});

/** The channel of the orders that auctions make. No configured channel may have this name. */
export const AUCTION_CHANNEL = 'auction';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** How long a snapshot's rows may take to arrive, and an operator to decide on it. */
export const SNAPSHOT_MEMORY_MS = 30 * DAY_MS;

/** The longest sync latency that sizes a buffer. An outage must not take the catalogue off sale. */
export const MAX_LATENCY_MS = 15 * MINUTE_MS;
