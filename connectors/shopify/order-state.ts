import { z } from 'zod';
import { sum } from '../../domain/sum';
import { formatTime } from '../../runtime/wire/time';
import { id, type Line, linesOf, type Movement, name, type OrderReport, time } from '../shop';
import {
  fulfilment,
  isRestocked,
  lineItem,
  refund,
  refundedLines,
  returnsOf,
  shipmentOf,
  stockLines,
} from './movements';

const orderLine = lineItem.extend({
  current_quantity: z.number().nullish(),
  fulfillable_quantity: z.number().nullish(),
});

const order = z.object({
  id,
  name,
  email: name,
  created_at: time,
  updated_at: time.nullish(),
  cancelled_at: time.nullish(),
  closed_at: time.nullish(),
  financial_status: z.string().nullish(),
  /** Set on a sale at a till. */
  location_id: id.nullish(),
  line_items: z.array(orderLine),
  fulfillments: z.array(fulfilment).default([]),
  refunds: z.array(refund).default([]),
});

type Order = z.output<typeof order>;

/** The statuses in which the shop holds some of the buyer's money. */
const PAID = ['paid', 'partially_paid', 'partially_refunded'];
/** How many steps a fulfilment has taken. One that is still pending has taken one. */
const FULFILMENT_STEPS: Readonly<Record<string, number>> = { success: 2, cancelled: 3 };

/** An order, as a webhook gives it, as one `state`. */
export function orderState(payload: unknown): OrderReport {
  const whole = order.parse(payload);
  const shipmentsThatAre = (status: string): Movement[] =>
    whole.fulfillments
      .filter((parcel) => parcel.status === status)
      .flatMap((parcel) => shipmentOf({ ...parcel, location_id: parcel.location_id ?? whole.location_id }));
  const shipped = shipmentsThatAre('success');
  // A `shipped` event may have reported a fulfilment that was cancelled later, and a state cannot take that back. So
  // its units are booked out and in at one instant, and the order holds them once more.
  const undone = shipmentsThatAre('cancelled');
  const shipments = [...shipped, ...undone];
  const open =
    whole.cancelled_at || whole.closed_at
      ? []
      : stillToShip(
          whole,
          shipped.flatMap(({ lines }) => lines),
        );
  const state = {
    type: 'state',
    occurredAt: formatTime(timeOf(whole)),
    lines: linesOf([...open, ...shipments.flatMap(({ lines }) => lines)]),
    shipments,
    returns: [...undone, ...whole.refunds.flatMap(returnsOf)],
    warehouse: whole.location_id,
    paid: whole.financial_status ? PAID.includes(whole.financial_status) : undefined,
    buyer: whole.email,
    orderNumber: whole.name,
  } as const;
  const linesWithoutSku = whole.line_items
    .filter((line) => line.sku === null && !line.gift_card)
    .map((line) => line.id);
  return { orderId: whole.id, events: [state], linesWithoutSku };
}

/**
 * `quantity` never falls, and `current_quantity` falls with every edit and refund, of shipped units too. A `no_restock`
 * refund does not say which kind its units were. `fulfillable_quantity` does, but it also leaves out units that are on
 * hold, so it is believed only where it reserves more.
 */
function stillToShip(whole: Order, shippedLines: readonly Line[]): Line[] {
  const refundLines = whole.refunds.flatMap((each) => each.refund_line_items);
  const shippedOf = unitsById(shippedLines);
  const refundedOf = unitsById(refundedLines(refundLines));
  const restockedOf = unitsById(refundedLines(refundLines.filter(isRestocked)));
  const unclearOf = unitsById(refundedLines(refundLines.filter((line) => line.restock_type === 'no_restock')));
  return stockLines(
    whole.line_items.map((line) => {
      const shipped = shippedOf(line.id);
      const unrefunded = line.quantity - refundedOf(line.id);
      const current = Math.min(line.current_quantity ?? unrefunded, unrefunded);
      const unshipped = (kept: number): number => kept + restockedOf(line.id) - shipped;
      const maybeShipped = Math.min(unclearOf(line.id), shipped);
      const [least, most] = [unshipped(current), unshipped(unrefunded) + maybeShipped];
      return { ...line, quantity: Math.min(most, Math.max(least, line.fulfillable_quantity ?? least + maybeShipped)) };
    }),
  );
}

function unitsById(lines: readonly Line[]): (lineId: string) => number {
  const units = new Map(linesOf(lines).map(({ lineId, quantity }) => [lineId, quantity]));
  return (lineId) => units.get(lineId) ?? 0;
}

/**
 * Times are whole seconds, and deliveries come in any order, while a till creates and fulfils an order within one
 * second. So each step that the order has taken adds a millisecond. That also puts a state after its own refunds, whose
 * `cancelled` events it must override.
 */
function timeOf(whole: Order): number {
  const { fulfillments, refunds } = whole;
  const times = [...fulfillments, ...refunds].map((each) => each.created_at);
  const flags = [whole.cancelled_at, whole.closed_at, PAID.includes(whole.financial_status ?? '')];
  const steps =
    1 +
    refunds.length +
    flags.filter(Boolean).length +
    sum(fulfillments, ({ status }) => FULFILMENT_STEPS[status] ?? 1);
  return Math.max(whole.updated_at ?? whole.created_at, whole.cancelled_at ?? 0, ...times) + Math.min(steps, 999);
}
