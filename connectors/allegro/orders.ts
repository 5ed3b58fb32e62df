import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import type { Memory, OrderPage } from '../marketplace/marketplace';
import { replacedOrders } from '../marketplace/merged-orders';
import { type PulledOrder, readOrder, skusOf } from '../marketplace/pulled-order';
import { linesOf, movementOf, name, time } from '../shop';
import { type Allegro, cost } from './api';

const OVERLAP_MS = 5 * MINUTE_MS;
/** Some sellers never mark an order as sent, so an older one is not taken to be open. */
const FIRST_PULL_MS = 30 * DAY_MS;
export const KEEP_MS = 90 * DAY_MS;

export const checkoutForm = z.object({
  id: z.string(),
  status: z.string(),
  updatedAt: time,
  buyer: z.object({ email: name }).nullish(),
  payment: z.object({ id: z.string(), type: z.string() }).nullish(),
  delivery: z.object({ cost: z.object({ amount: z.string(), currency: z.string() }).nullish() }).nullish(),
  fulfillment: z
    .object({
      status: z.string().nullish(),
      shipmentSummary: z.object({ lineItemsSent: z.string().nullish() }).nullish(),
      provider: z.object({ id: z.string().nullish() }).nullish(),
    })
    .nullish(),
  lineItems: z.array(
    z.object({ id: z.string(), quantity: z.int(), offer: z.object({ external: z.object({ id: name }).nullish() }) }),
  ),
});
type CheckoutForm = z.infer<typeof checkoutForm>;
const formPage = z.object({
  checkoutForms: z.array(z.looseObject({ id: z.string(), updatedAt: z.string().refine((text) => Date.parse(text)) })),
  totalCount: z.int(),
});

/** Pages shift as orders change, so each request starts from the last time seen, and not from an offset. */
export async function* orders({ http, memory, clock }: Allegro, cursor: string | null): AsyncIterable<OrderPage> {
  let from = cursor === null ? clock.now() - FIRST_PULL_MS : Number(cursor) - OVERLAP_MS;
  let began = Infinity;
  for (let offset = 0, isLast = false; !isLast; ) {
    const query = { 'updatedAt.gte': formatTime(from), sort: 'updatedAt', limit: 100, offset };
    const answer = await http({ path: '/order/checkout-forms', query, cost });
    const { checkoutForms: forms, totalCount } = answer.json(formPage);
    began = Math.min(began, answer.date);
    isLast = forms.length === 0 || offset + forms.length >= totalCount;
    const states = forms.map((form) => readOrder(form.id, () => stateOf(memory, checkoutForm.parse(form))));
    const wanted = states.filter((_, index) => cursor !== null || !isClosed(checkoutForm.safeParse(forms[index]).data));
    yield { orders: wanted, cursor: isLast ? String(began) : undefined };
    const reached = Date.parse(forms.at(-1)?.updatedAt ?? '');
    [from, offset] = reached > from ? [reached, 0] : [from, offset + forms.length];
  }
}

function isCancelled({ status, fulfillment }: CheckoutForm): boolean {
  return status === 'CANCELLED' || fulfillment?.status === 'CANCELLED';
}

export function hasShipped(form: CheckoutForm): boolean {
  const { status, shipmentSummary } = form.fulfillment ?? {};
  if (['SENT', 'PICKED_UP', 'RETURNED'].includes(status ?? '')) return true;
  // A tracking number is added when the label is printed, and such an order can still be cancelled.
  return shipmentSummary?.lineItemsSent === 'ALL' && !isCancelled(form);
}

function isClosed(form: CheckoutForm | undefined): boolean {
  return form !== undefined && (isCancelled(form) || hasShipped(form));
}

function stateOf(memory: Memory, form: CheckoutForm): PulledOrder {
  const { id: orderId, status, updatedAt, buyer, fulfillment, lineItems } = form;
  const all = (fulfillment?.provider?.id === 'ALLEGRO' ? [] : lineItems).map(({ id, quantity, offer }) => ({
    lineId: id,
    sku: offer.external?.id ?? null,
    // An order does not show its refunds.
    quantity: quantity - Number(memory.get(`refunded/${id}`)),
  }));
  const named = all.filter(({ sku }) => sku !== null);
  const lines = isCancelled(form) && !hasShipped(form) ? [] : linesOf(named);
  const occurredAt = formatTime(updatedAt);
  // An order does not say when it was sent, and a later time could take its units off a count that already lacks them.
  const sentKey = `sent/${orderId}`;
  const sentAt = hasShipped(form) ? (memory.get(sentKey) ?? occurredAt) : null;
  if (sentAt !== memory.get(sentKey)) memory.set(sentKey, sentAt, KEEP_MS);
  const shipments = sentAt ? movementOf(lines, { reference: 'sent', occurredAt: sentAt }) : [];
  const paid = status === 'READY_FOR_PROCESSING';
  return {
    orderId,
    events: [{ type: 'state', occurredAt, lines, shipments, paid, buyer: buyer?.email }],
    ...skusOf(all),
    replaces: replacedOrders(memory, orderId, lines, paid),
  };
}
