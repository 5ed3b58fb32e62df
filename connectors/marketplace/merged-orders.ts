import { DAY_MS } from '../../schemas/values';
import type { Line } from '../shop';
import type { Memory } from './marketplace';

const KEEP_MS = 60 * DAY_MS;

/**
 * The unpaid orders that had these lines before this order did. It is for a marketplace that merges unpaid orders
 * under a new id, keeps the ids of their lines, and does not say which orders it merged.
 */
export function replacedOrders(memory: Memory, orderId: string, lines: readonly Line[], paid: boolean): string[] {
  const replaced = lines.flatMap(({ lineId }) => {
    const key = `orders-of-line/${lineId}`;
    const orders: string[] = JSON.parse(memory.get(key) ?? '[]');
    if (orders.includes(orderId)) return orders.slice(0, orders.indexOf(orderId));
    if (!paid) memory.set(key, JSON.stringify([...orders, orderId]), KEEP_MS);
    return orders;
  });
  return [...new Set(replaced)];
}
