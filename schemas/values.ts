import { decimal, described, identifier, integerIn, optional, record, type Shape } from '../runtime/codec/shape';

/** Far above any real stock, and low enough that thousands of them still add up exactly. */
export const MAX_UNITS = 1e12;
export const MAX_MONEY = 1e14;

export const units: Shape<number> = integerIn(-MAX_UNITS, MAX_UNITS);
export const positiveUnits: Shape<number> = integerIn(1, MAX_UNITS);
export const money: Shape<number> = described('Whole minor units, such as cents.', integerIn(0, MAX_MONEY));

export const stockChannel = described(
  'The channel that this stock is set aside for. Without one, all channels share it.',
  optional(identifier),
);

export const bufferOverride = record('BufferOverride', {
  minUnits: optional(integerIn(0, MAX_UNITS)),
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
