import type { Indexed } from '../../domain/indexed';
import type { DocumentKind } from './document-index';

export const ON_CHANNEL = 'on ';

export const ORDERS: DocumentKind<Indexed['order']> = {
  table: 'orders',
  identifiers: ({ orderId, orderNumber }) => [orderId, orderNumber],
  facets: ({ channel, status, states }) => [
    ...new Set([
      ON_CHANNEL + channel,
      status,
      // A stranded order is still open, and an expired or replaced one has closed.
      status === 'stranded' ? 'open' : status,
      status === 'expired' || status === 'replaced' ? 'closed' : status,
      ...states.map(({ state }) => state),
    ]),
  ],
  time: ({ placedAt }) => placedAt,
};

export const DELIVERIES: DocumentKind<Indexed['delivery']> = {
  table: 'deliveries',
  identifiers: ({ deliveryId }) => [deliveryId],
  facets: ({ status }) => [status],
  time: ({ updatedAt }) => updatedAt,
};

export const LOTS: DocumentKind<Indexed['lot']> = {
  table: 'lots',
  identifiers: ({ lotId }) => [lotId],
  facets: ({ status }) => [status],
  time: ({ endsAt }) => endsAt,
};
