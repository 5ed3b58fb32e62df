import type { Context } from '../../../domain/service';
import { flag, type Infer, integer, optional, record, text, time } from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import { type Definition, type Part, partsOf } from '../../../schemas/messages/definition';
import { type PartStock, partStock } from '../../../schemas/messages/ledger-kits';

/** A review of all of a part's kits that takes more than one batch. */
const fanOut = record('FanOut', {
  dueAt: time,
  causedAt: time,
  after: optional(text),
  /** When the part changed again, if some kits had been reviewed by then. Another pass follows this one. */
  changedAt: optional(time),
});

/** A partition's copy of the stock of a part that some of its kits hold. `stock` is null until the part has answered. */
const subscription = record('Subscription', {
  kits: integer,
  version: integer,
  stock: optional(partStock),
  fanOut: optional(fanOut),
});
export type Subscription = Infer<typeof subscription>;
export const subscriptionTable = table('subscription', subscription, { dueAt: (row) => row.fanOut?.dueAt ?? null });
/** Has a key for each part and each of this partition's kits that holds it. */
export const kitsByPartTable = table('kits_by_part', flag);

export type StockedPart = Readonly<Part & { stock: PartStock | null }>;

export function stockedParts(context: Context, definition: Definition): StockedPart[] {
  const subscriptions = context.rows(subscriptionTable);
  return partsOf(definition).map(({ sku, quantity }) => ({
    sku,
    quantity,
    stock: subscriptions.get(sku)?.stock ?? null,
  }));
}
