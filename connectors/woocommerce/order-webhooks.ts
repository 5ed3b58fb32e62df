import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { checked } from '../../services/gateway/route';
import { about, id, item, linesOf, type News, type Shop, type ShopEvent, withoutSku } from '../shop';

/** The `_gmt` times have no offset, and their twins are in the shop's own zone. */
const gmt = z.string().transform((time) => (/T[\d:.]+$/.test(time) ? `${time}Z` : time));

/**
 * `refunds` gives only sums of money, and a refund leaves a line's quantity as it was. But the shop keeps a running
 * total on each line of the units that refunds have restocked. Plugins put anything at all beside it.
 */
const restockedUnits = z.object({ key: z.literal('_restock_refunded_items'), value: z.coerce.number().int().min(0) });

const lineItem = item
  .extend({ meta_data: z.array(restockedUnits.nullable().catch(null)).catch([]) })
  .transform(({ meta_data: notes, ...line }) => ({ ...line, restocked: notes.find(Boolean)?.value ?? 0 }));

const order = z.object({
  id,
  status: z.string(),
  date_created_gmt: gmt,
  date_modified_gmt: gmt,
  date_paid_gmt: gmt.nullish(),
  date_completed_gmt: gmt.nullish(),
  billing: z.object({ email: z.string().nullish() }).nullish(),
  line_items: z.array(lineItem),
});

const DRAFTS = ['auto-draft', 'draft', 'checkout-draft'];
/** Any other status holds stock, those that plugins add included. */
const ENDED = ['cancelled', 'failed', 'refunded', 'trash'];

/**
 * A delivery has the order as it is now, and not what changed: a line that was removed is simply absent, and a failed
 * or cancelled order may come back to life. That is what `amended` is for.
 */
export const woocommerce: Shop = {
  name: 'WooCommerce',
  signatureHeader: 'X-WC-Webhook-Signature',
  topicHeader: 'X-WC-Webhook-Topic',
  isPing: (body) => body.length < 40 && /^webhook_id=\d+$/.test(body.toString()),
  translate(topic, payload, now): News | null {
    if (/^order\.(created|updated|restored)$/.test(topic)) return fromOrder(checked(order, payload));
    if (topic !== 'order.deleted') return null;
    // It has nothing but the id. The shop's times are whole seconds, and a restore must be able to overtake this.
    const events = [{ type: 'amended', occurredAt: formatTime(now - (now % 1000)) } as const];
    return { orderId: checked(z.object({ id }), payload).id, events, linesWithoutSku: [] };
  },
};

function fromOrder(whole: z.output<typeof order>): News {
  const { id: orderId, status, line_items: items, date_modified_gmt: modifiedAt } = whole;
  if (DRAFTS.includes(status) || items.length === 0) return { orderId, events: [], linesWithoutSku: [] };
  const shippedAt = whole.date_completed_gmt ?? (status === 'completed' ? modifiedAt : null);
  // A refund after the shipment takes nothing from it, because the larger of two deliveries' quantities stands.
  const kept = items.map((line) => ({ ...line, quantity: line.quantity - line.restocked }));
  const events: ShopEvent[] = [
    { type: 'amended', occurredAt: modifiedAt, lines: ENDED.includes(status) ? [] : linesOf(kept) },
    ...(shippedAt ? about(kept, { type: 'shipped', reference: 'completed', occurredAt: shippedAt }) : []),
    ...(whole.date_paid_gmt ? [{ type: 'paid', occurredAt: whole.date_paid_gmt } as const] : []),
    ...about(items, { type: 'placed', occurredAt: whole.date_created_gmt, buyer: whole.billing?.email }),
  ];
  return { orderId, events, linesWithoutSku: withoutSku(items) };
}
