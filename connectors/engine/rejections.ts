import { DAY_MS } from '../../schemas/values';
import type { OrderOutcome } from '../kit/options';
import type { StandingRejections } from '../kit/standing-rejections';
import { reasonOf, Throttled } from '../kit/verdict';
import type { Listings } from './listings';
import type { Engine } from './setup';

/** Twice as long as outcomes are kept. */
const KEEP_MS = 60 * DAY_MS;

/** Cancels or refunds a rejected line once, or asks a person to. */
export async function actOnRejection(
  engine: Engine,
  listings: Listings,
  standing: StandingRejections,
  { id, orderId, lineId, sku, ...outcome }: OrderOutcome,
  decidedAt: number,
): Promise<void> {
  const { account, notes, session, setup, connection } = engine;
  const quantity = Number(outcome.exact ?? outcome.quantity);
  const key = `rejection/${id}`;
  const stage = notes.get(key);
  if (stage === 'ended') return;
  const askPerson = (reason: string): void => {
    const task = `cancel and refund ${quantity} of ${sku} on ${setup.channel} by hand (order ${orderId}, line ${lineId})`;
    session.reports.alert('oversold', `${task}: ${reasonOf(engine.hide(reason))}`, { id, orderId, sku });
  };
  if (decidedAt < setup.connectedSince) {
    connection.logger.info({ orderId, lineId, sku, quantity }, 'not acting on a rejection from before the connector');
    return;
  }
  if (!engine.isLive || decidedAt < setup.modeSince) {
    askPerson('it was oversold, and the channel was only watched; if you have the units, ship it instead');
    return;
  }
  // The try is on record before the marketplace can act on it, so that the next one knows of it after a crash.
  notes.set(key, 'begun', KEEP_MS);
  await session.save();
  const others = standing.ofOrder(orderId);
  const rejectedLines = others.some((line) => line.lineId === lineId) ? others : [...others, { lineId, quantity }];
  try {
    const result = await account.reject({
      id,
      orderId,
      lineId,
      sku,
      quantity,
      mayHaveActed: stage !== null,
      rejectedLines,
    });
    if (result !== 'done') askPerson(result.askPerson);
    notes.set(key, 'ended', KEEP_MS);
  } catch (error) {
    if (error instanceof Throttled && stage === null) notes.set(key, null);
    throw error;
  } finally {
    // Some marketplaces put a cancelled order's units back on sale, whatever they are asked.
    listings.noteOrder(sku);
  }
}
