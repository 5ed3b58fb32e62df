import { unavailable, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { catchUpInOrder } from '../../runtime/stages/catch-up';
import { logTime } from '../../runtime/time/log-time';
import { formatTime } from '../../runtime/wire/time';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { Delivery } from '../../schemas/queries/delivery-views';
import { type DeliveryEvent, stockDeliveries } from '../../schemas/topics/deliveries';
import { recordAction } from '../actions/actions';
import { deliveryOf } from '../queries/deliveries';
import { sendValues } from '../topics/send';
import { checkRequest, type Signature } from './operator';

export type DeliveryRequest = Signature & Readonly<{ deliveryId: string }>;

const WAIT_MS = 30_000;

/** Says that nothing more of a delivery will come. */
export async function closeDelivery(
  connection: Connection,
  { deliveryId, by, reason }: DeliveryRequest,
): Promise<Delivery> {
  checkRequest({}, { by, reason });
  const delivery = await deliveryOf(connection, deliveryId);
  if (delivery.status === 'closed') return delivery;
  const detail = `${delivery.incoming} had not arrived`;
  await recordAction(connection, { action: 'close_delivery', subject: deliveryId, detail, by, reason });
  return book(connection, delivery, { type: 'closed', dueAt: null });
}

/** Gives what is still to come a new date, and leaves its lines as they are. */
export async function rescheduleDelivery(
  connection: Connection,
  { deliveryId, dueAt, by, reason }: DeliveryRequest & Readonly<{ dueAt: number }>,
): Promise<Delivery> {
  checkRequest({}, { by, reason });
  const delivery = await deliveryOf(connection, deliveryId);
  if (delivery.status === 'closed' || delivery.status === 'arrived')
    throw wrongUsage(`nothing more of ${JSON.stringify(deliveryId)} is expected`);
  const detail = `due at ${formatTime(dueAt)}`;
  await recordAction(connection, { action: 'reschedule_delivery', subject: deliveryId, detail, by, reason });
  return book(connection, delivery, { type: 'expected', dueAt });
}

async function book(
  connection: Connection,
  { deliveryId, to, from, updatedAt }: Delivery,
  change: Pick<DeliveryEvent, 'type' | 'dueAt'>,
): Promise<Delivery> {
  // It must be the delivery's newest event, even if its producer's clock is ahead.
  const occurredAt = Math.max(await logTime(connection), Date.parse(updatedAt) + 1);
  const event = { ...change, deliveryId, to, from, occurredAt, reference: null, lines: null };
  await sendValues(connection, stockDeliveries, [event]);
  // A delivery tells each of its SKUs, and hears back from them.
  const stages = [[stockDeliveries], [ledgerLive], [ledgerLive], [ledgerLive]];
  await catchUpInOrder(connection, stages, AbortSignal.timeout(WAIT_MS)).catch((cause: unknown) => {
    throw unavailable('the change was sent, and takes effect when the ledger reads it', { cause });
  });
  return deliveryOf(connection, deliveryId);
}
