/** A removed channel sells until its zeros arrive, and shows those orders later still. Unbooked, their units would be sold again. */
import { HOUR_MS, MINUTE_MS } from '../../schemas/values';
import type { Listings } from './listings';
import { LoopRunner } from './loop-runner';
import type { OrderPuller } from './order-puller';
import type { Engine } from './setup';

/** It is set once the last orders have been booked, so that a restart takes in none of the seller's later ones. */
export const LAST_ORDERS_BOOKED = 'last orders booked';
/** Covers a zero that is slow to show, and a buyer who was already at the checkout. */
const SELLS_AFTER_ZERO_MS = 15 * MINUTE_MS;

/** All that a removed channel's connector does besides pushing its zeros. One that only watched has none, and just stops. */
export function lastOrdersLoops(engine: Engine, { horizon }: Listings, puller: OrderPuller): Promise<void>[] {
  const { activity, isLive, notes, session } = engine;

  async function pull(): Promise<number> {
    if (notes.get(LAST_ORDERS_BOOKED) !== null) return HOUR_MS;
    await puller.pull();
    await puller.confirm();
    if (horizon.bookedUpTo >= Math.max(horizon.sessionStart, activity.lastPushAt ?? 0) + SELLS_AFTER_ZERO_MS) {
      notes.set(LAST_ORDERS_BOOKED, 'yes');
      session.wake();
    }
    return puller.intervalMs;
  }

  return isLive ? [new LoopRunner(engine).repeat('pull its last orders', pull)] : [];
}
