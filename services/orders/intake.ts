import { tooFarAhead } from '../../domain/arrival';
import type { MessageContext } from '../../domain/service';
import type { Fault } from '../../runtime/codec/shape';
import { orderKey, ordersInbox } from '../../schemas/messages/orders';
import type { OrderEvent, OrderLine } from '../../schemas/topics/inbound';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { nameOf } from './progress/naming';

/** Low enough that the largest order still adds up exactly. */
const MAX_LINE_UNITS = 1e10;
const MAX_FAULTS = 20;

/** Checks an event, and sends what is usable of it to the partition that owns its order. */
export function routeEvent(event: OrderEvent, context: MessageContext): void {
  const { settings } = context;
  if (event.type === 'state') {
    context.refuse('type: this version cannot apply a state');
    return;
  }
  const channel = settings.channelsByName.get(event.channel)?.name ?? event.channel;
  const given = event.type === 'paid' ? [] : (event.lines ?? []);
  const { lines, faults } = readLines(given);
  // An event whose lines are all bad must not pass for one with no lines, which would cover the whole order.
  // Nor may a bad line of an amendment pass for one that was removed.
  const unusable = faults.length > 0 && (lines.length === 0 || event.type === 'amended');
  const cause = unusable ? faults.join('; ') : faultOf(event, context.loggedAt);
  if (cause !== null) {
    context.refuse(cause);
    return;
  }
  context.send(ordersInbox, orderKey(channel, event.orderId), {
    type: 'event',
    channel,
    orderId: event.orderId,
    kind: event.type,
    occurredAt: event.occurredAt,
    lines,
    faults,
    reference: event.reference,
    warehouse: event.warehouse,
    buyer: event.buyer || null,
    accepted: event.accepted === true,
    expiresAt: event.expiresAt,
    restock: event.restock !== false,
    trusted: event.carrier !== null && settings.orders.trustedCarriers.includes(event.carrier),
  });
}

function faultOf(event: OrderEvent, loggedAt: number): string | null {
  if (event.type === 'placed' && event.channel === AUCTION_CHANNEL) {
    return `channel: only a lot that is sold places an order on "${AUCTION_CHANNEL}"`;
  }
  if (event.type === 'amended' && event.channel === AUCTION_CHANNEL) return "type: a lot's order cannot be amended";
  if (event.type === 'placed' && !event.lines?.length) return 'lines: a placed order needs at least one';
  // Only movements are refused for their time. Refusing an order would leave units on sale that are sold.
  const moves = event.type === 'shipped' || event.type === 'returned';
  return moves ? tooFarAhead(event.occurredAt, loggedAt) : null;
}

/** Leaves out bad lines, and makes one line of those that have the same name. */
function readLines(given: readonly (OrderLine | Fault)[]): { lines: OrderLine[]; faults: string[] } {
  const lines = new Map<string, OrderLine>();
  const faults: string[] = [];
  for (const [index, line] of given.entries()) {
    const fault = 'fault' in line ? line.fault : addLine(lines, line);
    if (fault !== null && faults.length < MAX_FAULTS) faults.push(`line ${index + 1}: ${fault}`);
  }
  return { lines: [...lines.values()], faults };
}

function addLine(lines: Map<string, OrderLine>, line: OrderLine): string | null {
  const { lineId, sku, quantity } = line;
  if (lineId === null && sku === null) return 'it needs a sku or a lineId';
  if (quantity < 1 || quantity > MAX_LINE_UNITS)
    return `the quantity is ${quantity}, and must be 1 to ${MAX_LINE_UNITS}`;
  const name = nameOf(line);
  const same = lines.get(name);
  if (!same) lines.set(name, line);
  else if (lineId === null) {
    if (same.quantity + quantity > MAX_LINE_UNITS)
      return `the lines of ${sku} add up to more than ${MAX_LINE_UNITS} units`;
    same.quantity += quantity;
  } else {
    if (sku !== null && same.sku !== null && sku !== same.sku) return `line ${lineId} is already for ${same.sku}`;
    same.sku ??= sku;
    same.quantity = Math.max(same.quantity, quantity);
  }
  return null;
}
