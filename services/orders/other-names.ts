/**
 * A later event may call a line by another of its SKU's names. So an event that names a SKU which is not on its order
 * waits while the ledger is asked what each SKU stands for, and is then recorded under the names on the order.
 */
import { sum } from '../../domain/sum';
import { groupBy } from '../../runtime/collections';
import type { EventLine, OrderEventMessage } from '../../schemas/messages/orders';
import type { Effect } from './effect';
import { stateSize } from './facts/size';
import type { Order } from './order';

/** Past this size, events are recorded as they are, so that the order's row still fits in a record. */
const MAX_WAITING_SIZE = 200_000;

type Name = Pick<EventLine, 'lineId' | 'sku'>;

/** Returns whether the event has to wait. Any event waits behind another, so that they keep their order. */
export function waitForNames(order: Order, event: OrderEventMessage, effects: Effect[]): boolean {
  const isFirst = order.lines.length + order.updates.length === 0;
  if (isFirst || event.lookedUp || (!order.lookUp && event.lines.length + event.movements.length === 0)) return false;
  const strangers = skusOf([...strangersIn(order, event), ...overtakers(order, event)]);
  if (strangers.length === 0 && !order.lookUp) return false;
  const lookUp = order.lookUp ?? { events: [], skus: [] };
  const events = [...lookUp.events, event];
  if (sum(events, ({ lines, movements }) => stateSize(lines, movements)) > MAX_WAITING_SIZE) return false;

  const wanted = new Set(strangers.length > 0 ? [...strangers, ...skusOf([...order.lines, ...event.lines])] : []);
  for (const { sku } of lookUp.skus) wanted.delete(sku);
  const { channel, orderId } = order;
  for (const sku of wanted) effects.push({ type: 'toLedger', sku, message: { type: 'lookUp', channel, orderId, sku } });
  order.lookUp = { events, skus: [...lookUp.skus, ...[...wanted].map((sku) => ({ sku, goods: null }))] };
  return true;
}

export function takeLookUp({ lookUp }: Order, sku: string, goods: string): void {
  const asked = lookUp?.skus.find((each) => each.sku === sku);
  if (asked) asked.goods = goods;
}

/** Once the ledger has answered for every SKU, hands `record` each event that waited, under the order's own names. */
export function endLookUp(order: Order, record: (event: OrderEventMessage) => void): void {
  const { lookUp } = order;
  if (!lookUp || lookUp.skus.some(({ goods }) => goods === null)) return;
  order.lookUp = null;
  const goods = new Map<string | null, string | null>(lookUp.skus.map((each) => [each.sku, each.goods]));
  const renamer = (strangers: readonly Name[]): (<T extends Name>(line: T) => T) => {
    const byGoods = groupBy(order.lines, ({ sku }) => goods.get(sku) ?? sku);
    const unknown = new Set(strangers);
    return (line) => {
      const same = unknown.has(line) ? byGoods.get(goods.get(line.sku) ?? '') : undefined;
      const own = same?.find(({ lineId }) => lineId === line.lineId) ?? same?.[0];
      return own ? { ...line, sku: own.sku } : line;
    };
  };
  for (const event of lookUp.events) {
    const rename = renamer(strangersIn(order, event));
    const movements = event.movements.map((each) => ({ ...each, lines: addedUp(each.lines.map(rename)) }));
    record({ ...event, lines: addedUp(event.lines.map(rename)), movements, lookedUp: true });
  }
  order.updates = order.updates.map(renamer(order.updates.filter(isStranger(order.lines))));
}

/** The lines of an event that may be lines of the order under another name. */
function strangersIn({ lines }: Order, event: OrderEventMessage): Name[] {
  if (lines.length === 0) return [];
  if (event.kind !== 'placed' && event.kind !== 'state') return event.lines.filter(isStranger(lines));
  const byId = groupBy(lines, ({ lineId }): string | null => lineId);
  const unknown = isStranger(lines);
  // These two add lines. One with a new id is new, whatever its goods, and so is a placed line with no id.
  const mayBeKnown = (line: Name): boolean =>
    line.lineId === null
      ? event.kind === 'state' && unknown(line)
      : line.sku !== null && byId.get(line.lineId)?.every(({ sku }) => sku !== line.sku) === true;
  return [...event.lines.filter(mayBeKnown), ...event.movements.flatMap((each) => each.lines.filter(unknown))];
}

/** The updates that came before their lines were placed, and that name none of them. */
function overtakers({ lines, updates }: Order, event: OrderEventMessage): Name[] {
  const isFirstPlacing = lines.length === 0 && (event.kind === 'placed' || event.kind === 'state');
  return isFirstPlacing ? updates.filter(isStranger(event.lines)) : [];
}

function isStranger(lines: readonly Name[]): (name: Name) => boolean {
  const [ids, skus] = [new Set(lines.map(({ lineId }) => lineId)), new Set(lines.map(({ sku }) => sku))];
  return ({ lineId, sku }) => sku !== null && !skus.has(sku) && (lineId === null || !ids.has(lineId));
}

function skusOf(names: readonly Name[]): string[] {
  return names.flatMap(({ sku }) => sku ?? []);
}

/** An event names each line once, and lines with no id add up. */
function addedUp(lines: readonly EventLine[]): EventLine[] {
  return [...groupBy(lines, (line) => (line.lineId === null ? line.sku : line)).values()].flatMap((same) => {
    const [quantity, unsellable] = [sum(same, (line) => line.quantity), sum(same, (line) => line.unsellable)];
    return same[0] ? { ...same[0], quantity, unsellable } : [];
  });
}
