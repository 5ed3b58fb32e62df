import { z } from 'zod';
import type { Rejection, RejectionResult } from '../marketplace/marketplace';
import { type Allegro, cost } from './api';
import { checkoutForm, hasShipped, KEEP_MS } from './orders';

const refundPage = z.object({
  refunds: z.array(
    z.object({
      status: z.string(),
      lineItems: z.array(z.object({ id: z.string(), quantity: z.number().nullish() })).nullish(),
      delivery: z.unknown().optional(),
    }),
  ),
});

/** A seller cannot cancel on Allegro, but can refund a line that was paid online. That restocks nothing. */
export async function reject({ http, memory }: Allegro, rejection: Rejection): Promise<RejectionResult> {
  const { id, orderId, lineId, quantity } = rejection;
  const found = await http({ path: `/order/checkout-forms/${encodeURIComponent(orderId)}`, cost, allow: [404] });
  if (found.status === 404) return { askPerson: 'Allegro does not show the order, which may have been merged' };
  const form = found.json(checkoutForm);
  const { payment, status, lineItems } = form;
  if (status === 'CANCELLED') return 'done';
  if (status !== 'READY_FOR_PROCESSING' || payment?.type !== 'ONLINE') {
    return { askPerson: 'it has not been paid online, and Allegro does not let a seller cancel' };
  }

  const query = { 'payment.id': payment.id, 'order.id': orderId, limit: 100 };
  const { refunds } = (await http({ path: '/payments/refunds', query, cost })).json(refundPage);
  const standing = refunds.filter((refund) => !['CANCELED', 'VALIDATE_FAILED'].includes(refund.status));
  const earlier = standing.flatMap((refund) => refund.lineItems ?? []);
  const refunded = (line: string): number =>
    earlier.reduce((units, each) => units + (each.id === line ? (each.quantity ?? 0) : 0), 0);

  if (refunded(lineId) < quantity) {
    if (earlier.some((each) => each.id === lineId)) return { askPerson: 'part of the line has been refunded' };
    if (hasShipped(form) || form.fulfillment?.shipmentSummary?.lineItemsSent === 'SOME') {
      return { askPerson: 'some or all of the order has been sent' };
    }
    const isLast = lineItems.every((line) => (line.id === lineId ? quantity : refunded(line.id)) >= line.quantity);
    const value = form.delivery?.cost;
    const owesDelivery = isLast && Number(value?.amount) > 0 && !standing.some((refund) => refund.delivery);
    const json = {
      payment: { id: payment.id },
      order: { id: orderId },
      commandId: id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
      reason: 'PRODUCT_NOT_AVAILABLE',
      lineItems: [{ id: lineId, type: 'QUANTITY', quantity }],
      delivery: owesDelivery ? { value } : undefined,
    };
    const answer = await http({ path: '/payments/refunds', json, cost, allow: [400, 403, 404, 409, 422] });
    if (answer.status >= 400) return { askPerson: `Allegro did not refund it: ${answer.text}` };
  }
  memory.set(`refunded/${lineId}`, String(quantity), KEEP_MS);
  return 'done';
}
