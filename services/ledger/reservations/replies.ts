import { type OrderName, type OrdersMessageOf, orderKey, ordersInbox } from '../../../schemas/messages/orders';
import type { Ledger } from '../ledger';
import { ownId, usedName } from '../names/holder';

type WithoutOrder<Message> = Message extends unknown ? Omit<Message, keyof OrderName> : never;
type Reply = WithoutOrder<OrdersMessageOf<'defined' | 'redefined' | 'counted' | 'reservedIn' | 'lookedUp'>>;

/** An order from before a rename is answered under the name that it knows. */
export function tellOrder({ context }: Ledger, { channel, orderId: holderId }: OrderName, reply: Reply): void {
  const orderId = ownId(holderId);
  const named = { ...reply, sku: usedName(holderId, reply.sku) };
  context.send(ordersInbox, orderKey(channel, orderId), { channel, orderId, ...named });
}
