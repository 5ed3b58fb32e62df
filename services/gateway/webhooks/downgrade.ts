import { asEvents, type Shop, type ShopEvent } from '../../../connectors/shop';
import { sum } from '../../../domain/sum';

/**
 * A `state` as the events of format level 1, which is all that a deployment takes until its upgrade is finished. They
 * cannot take a shipment back, swap a product, or undo a cancellation.
 */
export function downgrade(event: ShopEvent, { reportsCancellations }: Shop): ShopEvent[] {
  // Only a state can undo a cancellation, but the next amendment undoes this.
  if (event.type === 'cancelled' && !reportsCancellations) return [{ ...event, type: 'amended' }];
  if (event.type !== 'state') return [event];
  const { occurredAt, lines = [], shipments = [], buyer } = event;
  const events = [...asEvents('shipped', shipments), ...asEvents('returned', event.returns)];
  const unitsOf = (some: typeof lines): number => sum(some, ({ quantity }) => quantity);
  // An amendment and a cancellation of the same units would release them twice.
  if (!reportsCancellations) events.push({ type: 'amended', occurredAt, lines });
  else if (unitsOf(lines) === sum(shipments, (each) => unitsOf(each.lines)))
    events.push({ type: 'cancelled', occurredAt });
  if (event.paid) events.push({ type: 'paid', occurredAt });
  // `placed` comes last, so an order that is already over is never rejected as short.
  const named = lines.filter(({ sku }) => sku !== null);
  return named.length > 0 ? [...events, { type: 'placed', occurredAt, lines: named, buyer }] : events;
}
