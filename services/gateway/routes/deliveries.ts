import { closeDelivery, rescheduleDelivery } from '../../../client/admin/deliveries';
import { deliveryOf, deliveryPage, MAX_DELIVERY_PAGE } from '../../../client/queries/deliveries';
import * as answers from '../answers';
import { instantOf, limit, moment, name, read, signed, write } from '../route';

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
  write('/v1/delivery/reschedule', {
    id: 'rescheduleDelivery',
    summary: 'Give what is still to come of a delivery a new date.',
    input: { deliveryId: name, dueAt: moment('start'), ...signed },
    answer: answers.delivery,
    handle: (gateway, request) => rescheduleDelivery(gateway, { ...request, dueAt: instantOf(gateway, request.dueAt) }),
  }),
  write('/v1/delivery/close', {
    id: 'closeDelivery',
    summary: 'Say that nothing more of a delivery will come.',
    input: { deliveryId: name, ...signed },
    answer: answers.delivery,
    handle: closeDelivery,
  }),
];
