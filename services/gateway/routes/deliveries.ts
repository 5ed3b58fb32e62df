import { deliveryOf, deliveryPage, MAX_DELIVERY_PAGE } from '../../../client/queries/deliveries';
import * as answers from '../answers';
import { limit, name, read } from '../route';

export const deliveryRoutes = [
  read('/v1/deliveries', {
    id: 'listDeliveries',
    summary: 'Purchase orders and transfers, in the order of their ids.',
    input: { after: name.optional(), limit: limit(50, MAX_DELIVERY_PAGE) },
    answer: answers.deliveryPage,
    handle: deliveryPage,
  }),
  read('/v1/delivery', {
    id: 'getDelivery',
    summary: 'One delivery, with what has become of each line.',
    input: { deliveryId: name },
    answer: answers.delivery,
    handle: (gateway, { deliveryId }) => deliveryOf(gateway, deliveryId),
  }),
];
