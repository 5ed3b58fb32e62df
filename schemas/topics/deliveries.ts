import {
  described,
  type Infer,
  identifier,
  list,
  oneOf,
  optional,
  quantityIn,
  record,
  time,
} from '../../runtime/codec/shape';
import type { Topic } from '../../runtime/topic';
import { inbound } from './inbound';

const MAX_DELIVERY_LINES = 2000;
export const MAX_DELIVERY_SKUS = 10_000;
export const MAX_LINE_UNITS = 1e9;

export const deliveryEventType = oneOf('expected', 'dispatched', 'received', 'closed');
export const deliveryLine = record('DeliveryLine', { sku: identifier, quantity: quantityIn(0, MAX_LINE_UNITS) });
export type DeliveryLine = Infer<typeof deliveryLine>;

const deliveryEvent = record('DeliveryEvent', {
  type: deliveryEventType,
  deliveryId: identifier,
  to: described('The warehouse that the goods go to.', identifier),
  from: described("The seller's warehouse that they leave, which makes it a transfer.", optional(identifier)),
  dueAt: optional(time),
  reference: described('Names one dispatch or receipt, so that it counts once.', optional(identifier)),
  occurredAt: time,
  lines: described(
    'Without them, the event is about all that is still to come.',
    optional(list(deliveryLine, MAX_DELIVERY_LINES)),
  ),
});
export type DeliveryEvent = Infer<typeof deliveryEvent>;

export const stockDeliveries: Topic<DeliveryEvent> = {
  ...inbound,
  name: 'stock.deliveries',
  doc: 'Purchase orders and transfers, in any order and any number of times.',
  reader: 'increments',
  shape: deliveryEvent,
  key: (event) => event.deliveryId,
};
