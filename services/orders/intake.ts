import { tooFarAhead } from '../../domain/arrival';
import type { MessageContext } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { resolveChannel, resolveWarehouse } from '../../domain/settings/names';
import { sum } from '../../domain/sum';
import { formatQuantity, fromUnits, ONE_UNIT } from '../../runtime/codec/quantity';
import type { Fault } from '../../runtime/codec/shape';
import { requireFormat } from '../../runtime/service';
import { type EventLine, type EventMovement, orderKey, ordersInbox } from '../../schemas/messages/orders';
import type { OrderEvent, OrderLine } from '../../schemas/topics/inbound';
import { AUCTION_CHANNEL, MAX_UNITS } from '../../schemas/values';
import { MAX_SIZE, stateSize } from './facts/size';
import { nameOf } from './progress/naming';

const MAX_LINE_UNITS = 1e10;
const MAX_LINE_QUANTITY = fromUnits(MAX_LINE_UNITS);
/** A position that is at its own limit can take this much more, and still be exact. */
const MAX_EVENT_UNITS = 2 * MAX_UNITS;
const MAX_FAULTS = 20;

/** Checks an event, and sends what is usable of it to the partition that owns its order. */
export function routeEvent(event: OrderEvent, context: MessageContext): void {
  const { settings } = context;
  const { type } = event;
  const unlisted = (): string => (event.channel.toLowerCase() === AUCTION_CHANNEL ? AUCTION_CHANNEL : event.channel);
  const channel = resolveChannel(settings, event.channel)?.name ?? unlisted();
  const places = type === 'placed' || type === 'state';
  const replaces = places ? (event.replaces ?? []) : [];
  const given = type === 'paid' ? [] : (event.lines ?? []);
  const ownRestock = !places && given.some((line) => 'restock' in line && line.restock !== null);
  if (type === 'state' || replaces.length > 0 || ownRestock) requireFormat(context, 2);

  const faults: string[] = [];
  const lines = readLines(type, given, ownRestock ? event.restock : null, faults);
  const movements = type === 'state' ? readMovements(event, settings, faults) : [];
  // An event whose lines are all bad must not pass for one with no lines, which would cover the whole order.
  // Nor may a bad line of an amendment or a state pass for one that was removed.
  const unusable = faults.length > 0 && (lines.length === 0 || type === 'amended' || type === 'state');
  // Whether an order that is dated ahead can be taken depends on whether it is new, which only its partition knows.
  const ahead = places ? null : tooFarAhead(event.occurredAt, context.loggedAt);
  const cause = unusable ? faults.join('; ') : (faultOf(event, channel, lines, movements) ?? ahead);
  if (cause !== null) {
    context.refuse(cause);
    return;
  }
  context.send(ordersInbox, orderKey(channel, event.orderId), {
    type: 'event',
    channel,
    orderId: event.orderId,
    kind: type,
    occurredAt: event.occurredAt,
    lines,
    faults,
    reference: event.reference,
    warehouse: warehouseOf(settings, type, event.warehouse),
    buyer: event.buyer || null,
    accepted: event.accepted === true,
    expiresAt: event.expiresAt,
    restock: ownRestock || event.restock !== false,
    trusted: event.carrier !== null && settings.orders.trustedCarriers.includes(event.carrier),
    movements,
    paid: places ? event.paid : null,
    replaces,
    orderNumber: event.orderNumber,
    lookedUp: false,
  });
}

function faultOf(event: OrderEvent, channel: string, lines: EventLine[], movements: EventMovement[]): string | null {
  const { type } = event;
  if (channel === AUCTION_CHANNEL) {
    if (type === 'placed') return `channel: only a lot that is sold places an order on "${AUCTION_CHANNEL}"`;
    if (type === 'amended' || type === 'state') return "type: a lot's order cannot be amended";
    if (lines.some(({ quantity }) => quantity % ONE_UNIT !== 0)) return "lines: a lot's goods are whole units";
  }
  const total =
    sum(lines, ({ quantity }) => quantity) + sum(movements, (each) => sum(each.lines, ({ quantity }) => quantity));
  if (total > fromUnits(MAX_EVENT_UNITS)) return `lines: they add up to more than ${MAX_EVENT_UNITS} units`;
  if (type === 'placed' && !event.lines?.length) return 'lines: a placed order needs at least one';
  if (event.replaces?.includes(event.orderId)) return 'replaces: an order cannot replace itself';
  if (type !== 'state') return null;
  // A misspelt or forgotten field must not cancel the order.
  if (event.lines === null) return 'lines: a state needs them, and an empty list if the order is cancelled';
  return stateSize(lines, movements) > MAX_SIZE
    ? 'a state holds about 10,000 lines, with its shipments and returns'
    : null;
}

/**
 * Goods that left `W2` left the settings' `w2`, and refusing the event would keep them on sale there. A return gets no
 * such benefit, because it adds stock: it stays off sale under its own spelling, where a person will see it.
 */
function warehouseOf(settings: Settings, type: OrderEvent['type'], given: string | null): string | null {
  if (given === null) return null;
  const { name, looksLike } = resolveWarehouse(settings, given);
  return type === 'returned' || type === 'return_announced' ? name : (looksLike ?? name);
}

function readMovements(event: OrderEvent, settings: Settings, faults: string[]): EventMovement[] {
  const read = (field: 'shipments' | 'returns', kind: EventMovement['kind']): EventMovement[] =>
    (event[field] ?? []).map(({ reference, occurredAt, warehouse, lines }, index) => {
      const own = readLines(kind, lines ?? [], event.restock, faults, `${field} ${index + 1}, `);
      return {
        kind,
        reference,
        at: occurredAt,
        warehouse: warehouseOf(settings, kind, warehouse),
        lines: own,
      };
    });
  return [...read('shipments', 'shipped'), ...read('returns', 'returned')];
}

/** Leaves out bad lines, and makes one line of those with the same name. `restock` is for those without their own. */
function readLines(
  type: OrderEvent['type'],
  given: readonly (OrderLine | Fault)[],
  restock: boolean | null,
  faults: string[],
  where = '',
): EventLine[] {
  const lines = new Map<string, EventLine>();
  const restocks = type === 'returned' || type === 'return_announced' || type === 'cancelled';
  for (const [index, line] of given.entries()) {
    // Shops keep a line that has been removed, with no units.
    if (type === 'state' && 'quantity' in line && line.quantity === 0) continue;
    const fault = 'fault' in line ? line.fault : addLine(lines, line, restocks && (line.restock ?? restock) === false);
    if (fault !== null && faults.length < MAX_FAULTS) faults.push(`${where}line ${index + 1}: ${fault}`);
  }
  return [...lines.values()];
}

function addLine(lines: Map<string, EventLine>, given: OrderLine, unsellable: boolean): string | null {
  const { lineId, sku, quantity } = given;
  if (lineId === null && sku === null) return 'it needs a sku or a lineId';
  if (quantity <= 0 || quantity > MAX_LINE_QUANTITY)
    return `the quantity is ${formatQuantity(quantity)}, and must be 0.001 to ${MAX_LINE_UNITS}`;
  const name = nameOf(given);
  const line = lines.get(name) ?? { lineId, sku, quantity: 0, unsellable: 0 };
  if (sku !== null && line.sku !== null && sku !== line.sku) return `line ${lineId} is already for ${line.sku}`;
  // Lines with no id add up. Two with one id repeat each other, unless only one of them is restocked.
  const alike = unsellable ? line.unsellable : line.quantity - line.unsellable;
  const more = lineId === null ? quantity : Math.max(0, quantity - alike);
  if (line.quantity + more > MAX_LINE_QUANTITY)
    return `the lines of ${sku} add up to more than ${MAX_LINE_UNITS} units`;
  line.sku ??= sku;
  line.quantity += more;
  if (unsellable) line.unsellable += more;
  lines.set(name, line);
  return null;
}
