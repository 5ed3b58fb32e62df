/** An order is one row, which must fit in a record. Its size is reckoned roughly, in bytes, as it grows. */
import { sum } from '../../../domain/sum';
import type { EventMovement } from '../../../schemas/messages/orders';
import type { Order, OrderState } from '../order';

export const MAX_SIZE = 1_000_000;
const ENTRY_SIZE = 80;

/** The size of one entry of a list, which holds these texts. */
export function entrySize(...texts: (string | null)[]): number {
  return ENTRY_SIZE + sum(texts, (text) => text?.length ?? 0);
}

export function stateSize(lines: OrderState['lines'], movements: readonly EventMovement[] = []): number {
  const sizeOf = (all: OrderState['lines']): number => sum(all, ({ lineId, sku }) => entrySize(lineId, sku));
  // Each line of a movement is stored with the movement's own texts.
  const repeated = (each: EventMovement): number => sum([each.reference, each.warehouse], (text) => text?.length ?? 0);
  return (
    ENTRY_SIZE +
    sizeOf(lines) +
    sum(movements, (each) => sizeOf(each.lines) + repeated(each) * (each.lines.length || 1))
  );
}

/** What recording an event came to: whether it said anything new, and what of it could not be used. */
export type Recorded = { changed: boolean; faults: string[] };

const TOO_LARGE = 'the order has reached its limit of about 10,000 lines and updates to lines';

/** Accounts for something that is about to be added, unless the order is full. */
export function grow(order: Order, size: number, result: Recorded): boolean {
  if (order.size + size > MAX_SIZE) {
    if (!result.faults.includes(TOO_LARGE)) result.faults.push(TOO_LARGE);
    return false;
  }
  order.size += size;
  result.changed = true;
  return true;
}
