import { DAY_MS, HOUR_MS } from '../../schemas/values';
import type { Order } from './order';
import type { Progress } from './progress/progress';
import { ANNOUNCEMENT_MS } from './progress/returns';
import { hasShortfall } from './requests';
import { holdDeadline, isUnpaidLot, openUnits } from './status';

const STRANDED_AFTER_MS = 48 * HOUR_MS;
/** Half a year and a margin, so that a return on the last day of a long return period still finds its order. */
const REMEMBERED_MS = 190 * DAY_MS;

/** Sets whether the order is stranded, when it must next be looked at, and when it may be forgotten. */
export function schedule(order: Order, progress: Progress, now: number): void {
  const open = openUnits(order) > 0;
  const expiry = open ? holdDeadline(order) : null;
  // An order that waits for its payment is not stranded: a deadline of its own will end the wait.
  const awaitsShipment = open && expiry === null && !isUnpaidLot(order);
  order.openSince = awaitsShipment ? (order.openSince ?? now) : null;
  const strandsAt = order.openSince === null ? Infinity : order.openSince + STRANDED_AFTER_MS;
  order.stranded = strandsAt <= order.checkedAt;

  let dueAt = Math.min(expiry ?? Infinity, order.stranded ? Infinity : strandsAt);
  for (const { announced } of progress.returns.values()) {
    for (const { at } of announced) dueAt = Math.min(dueAt, at + ANNOUNCEMENT_MS);
  }
  // A rejection is a deadline too, so that a shipment that is queued by now is read before it.
  if (hasShortfall(order)) dueAt = Math.min(dueAt, now);
  // No deadline passes while an event that may cancel it waits for its SKUs to be looked up.
  order.dueAt = dueAt === Infinity || order.lookUp ? null : dueAt;
  if (open || order.dueAt !== null) order.keepUntil = null;
  // Every SKU's reservation must hear of a new time, so it moves once a day at most.
  else if ((order.keepUntil ?? 0) < now + REMEMBERED_MS) order.keepUntil = now + REMEMBERED_MS + DAY_MS;
}
