import { z } from 'zod';

// How a SKU's stock is shown. The ledger, the commands, the HTTP API and the console all take their types from here.

export const text = z.string();
export const int = z.number().meta({ type: 'integer' });
/** A number of units, with up to three decimals. */
export const amount = z.number();
export const flag = z.boolean();
export const time = z.string().meta({ format: 'date-time' });
export const list = <T extends z.ZodType>(item: T): z.ZodReadonly<z.ZodArray<T>> => z.array(item).readonly();
export const byName = z.record(text, int);

export const next = text.nullable().describe('Pass this as `after` for the next page. It is null on the last.');
export const place = { warehouse: text, channel: text.nullable() };
export const level = { onHand: amount, reserved: amount };

const held = {
  ...level,
  incoming: amount.describe('Units of purchase orders and dispatched transfers that have yet to arrive.'),
  picked: amount.describe('Reserved units that the warehouse has already taken off on hand.'),
  inDoubt: amount.describe(
    'Units that may be there although the book lacks them. They are not offered, but refund nobody.',
  ),
  free: amount.describe('On hand less reserved, plus picked. Under `reportsPicks`, picked units are in doubt instead.'),
};

const position = z.object({
  ...place,
  ...held,
  withheld: amount.describe('Units that a discarded count shows to be missing, and that are therefore not offered.'),
  sellable: flag,
  countedAt: time.nullable(),
  updatedAt: time.nullable(),
});

const part = z.object({ sku: text, quantity: z.number().describe('How much of it one kit holds.') });

const definition = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('kit'), parts: list(part) }),
    z.object({ type: z.literal('name'), sku: text }),
    z.object({ type: z.literal('untracked') }),
  ])
  .nullable()
  .describe('Null for plain stock. A kit or a name is flattened to stocked SKUs, which hold its stock.');

export const currentStock = z.object({
  sku: text,
  definition,
  ...held,
  available: byName.describe('What each channel may sell, rounded down.'),
  versions: byName.describe('The last version published on each channel, or 0.'),
  catalogued: flag.describe('False while the SKU waits for the catalogue.'),
  entries: int.describe('How many entries the ledger has written for it.'),
  positions: list(position),
});
export type Stock = z.infer<typeof currentStock>;

const buffer = z.object({
  units: amount,
  minUnits: amount,
  percent: z.number(),
  percentUnits: z.number(),
  syncCover: z.number(),
  latencyMs: z.number(),
  syncUnits: z.number().describe('The sales expected in `syncCover` times the latency.'),
  lastUnits: flag.describe('This channel sells the last units, and so has no buffer.'),
});

const channelSteps = z.object({
  channel: text,
  notOffered: z.enum(['waiting_for_catalog', 'no_stock_reported', 'not_listed', 'untracked']).nullable(),
  positions: list(z.object(place)).describe(
    'Those that serve the channel, in order of preference. They are summed below.',
  ),
  notServing: list(
    z.object({ ...place, onHand: amount, why: z.enum(['not_sellable', 'set_aside', 'other_warehouse']) }),
  ).describe('The positions that have stock and do not serve the channel.'),
  ...level,
  picked: amount.describe('The picked units that are added back, so that they come off once.'),
  withheld: amount,
  incoming: amount.describe('The incoming units that are due within its `sellIncomingDays`.'),
  parts: list(
    part.extend({
      reported: flag.describe('False until a warehouse has counted or moved it.'),
      available: amount.describe('After its buffer, whether or not it is listed on this channel.'),
      allows: amount.describe('How much of this SKU that makes.'),
    }),
  ).describe('For a kit or a name, these take the place of positions.'),
  limitedBy: text.nullable().describe('The part that allows the least.'),
  stock: amount,
  backorderLimit: amount.describe('What may be offered beyond the stock.'),
  buffer,
  paused: flag,
  maxQuantity: amount.nullable(),
  available: int.describe('As last published. It differs from the steps only while new settings are being applied.'),
  exact: text.nullable().describe('The unrounded `available`, if it has a fraction.'),
  version: int,
  silentWarehouses: list(text).describe(
    'Those in the settings that have sent nothing yet. Until they do, no line is rejected.',
  ),
  lastAck: z.object({ version: int, causedAt: time, appliedAt: time, error: text.nullable() }).nullable(),
  ackUnavailable: flag,
});

export const explanation = z.object({
  sku: text,
  definition,
  catalogued: flag,
  salesPerHour: z.number(),
  spare: amount,
  positions: list(
    position.extend({
      implied: amount.describe('The newest count, accepted or not, plus the movements after it.'),
      announced: amount.describe('Returns that are in on hand, but still on their way.'),
      newestCount: z.object({ quantity: amount, countedAt: time, discarded: flag }).nullable(),
    }),
  ),
  channels: list(channelSteps),
});
export type Explained = z.infer<typeof explanation>;
