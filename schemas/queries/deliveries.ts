import { query } from '../../runtime/query';
import type { Delivery, DeliverySummary } from './delivery-views';
import type { PageRequest } from './ledger';

export const deliveryQuery = query<{ deliveryId: string }, Delivery | null>('ledger', 'delivery');
/** One partition's deliveries, in the order of their ids. */
export const deliveryPageQuery = query<PageRequest, DeliverySummary[]>('ledger', 'delivery-page');
