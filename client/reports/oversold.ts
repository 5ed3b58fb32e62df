import { readValues } from '../../runtime/backup/public-topics';
import { addUnits, quantityOf, toUnits } from '../../runtime/codec/quantity';
import { partitionFor } from '../../runtime/log/partitioner';
import { type Range, rangesOf } from '../../runtime/log/ranges';
import type { Connection } from '../../runtime/service';
import { rowKey } from '../../runtime/table';
import { formatTime } from '../../runtime/wire/time';
import { type OrderName, orderKey } from '../../schemas/messages/orders';
import type { RejectionReason } from '../../schemas/queries/order-views';
import type { Reports, RowOf } from '../../schemas/queries/report-views';
import { alerts } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import { requireCaughtUp } from '../queries/changelog';
import { reasonOf, scarcest } from './oversell-cause';
import { headingOf, type Scope } from './scope';
import { firstRows } from './walk';

type Row = RowOf<'oversold'>;
type Oversell = Omit<Row, 'at' | 'cause' | 'why'> & Readonly<{ at: number }>;
type Rejection = readonly [Oversell, lineId: string];

const EXPLAINED_AT_ONCE = 32;
const SHORT_BY = / is ([\d.]+) short of its [\d.]+ reserved/;

/** Each rejected order line, and each time that a SKU fell short of its reservations, oldest first. */
export async function* oversoldRows(connection: Connection, { period, prefix }: Scope): AsyncGenerator<Row[]> {
  const found: Oversell[] = [];
  const take = (each: Oversell): void => {
    if (each.at >= period.from && each.at < period.to && each.sku.startsWith(prefix)) found.push(each);
  };
  for await (const [each] of rejections(connection, await rangesOf(connection, [orderRejections.name]))) take(each);
  for await (const each of shortfalls(connection)) take(each);
  found.sort((a, b) => a.at - b.at);
  await requireCaughtUp(connection);
  for (let from = 0; from < found.length; from += EXPLAINED_AT_ONCE) {
    // In a rush, many lines of one SKU are rejected together.
    const asked = new Map<string, ReturnType<typeof scarcest>>();
    const explained = found.slice(from, from + EXPLAINED_AT_ONCE).map(async (each): Promise<Row> => {
      const key = rowKey(each.sku, String(each.at));
      const stock = asked.get(key) ?? scarcest(connection, each.sku, each.at);
      asked.set(key, stock);
      const wanted = each.outcome === 'rejected' ? each.units : null;
      return { ...each, at: formatTime(each.at), ...reasonOf(await stock, wanted, each.at) };
    });
    yield await Promise.all(explained);
  }
}

/** The newest come first. */
export async function oversoldReport(
  connection: Connection,
  scope: Scope,
  limit: number,
): Promise<Reports['oversold']> {
  const causes = new Map<Row['cause'], Reports['oversold']['causes'][number]>();
  async function* tallied(): AsyncGenerator<Row[]> {
    for await (const batch of oversoldRows(connection, scope)) {
      for (const { cause, units } of batch) {
        const before = causes.get(cause);
        causes.set(cause, { cause, rows: (before?.rows ?? 0) + 1, units: addUnits(before?.units ?? 0, units) });
      }
      yield batch;
    }
  }
  const { rows, count } = await firstRows(tallied(), limit, (a, b) => Date.parse(b.at) - Date.parse(a.at));
  return { ...headingOf(scope, count), rows, causes: [...causes.values()].sort((a, b) => b.units - a.units) };
}

/** Why an order's lines were rejected, as the report has it. An order keeps no reasons, so they come from the history. */
export async function rejectionReasons(connection: Connection, order: OrderName): Promise<RejectionReason[]> {
  const ranges = await rangesOf(connection, [orderRejections.name]);
  const own = partitionFor(orderKey(order.channel, order.orderId), ranges.length);
  const found: Rejection[] = [];
  for await (const each of rejections(
    connection,
    ranges.filter(({ partition }) => partition === own),
  )) {
    const [{ channel, orderId }] = each;
    if (channel === order.channel && orderId === order.orderId) found.push(each);
  }
  if (found.length > 0) await requireCaughtUp(connection);
  const reasons: RejectionReason[] = [];
  for (const [{ sku, at, units }, lineId] of found) {
    const { why } = reasonOf(await scarcest(connection, sku, at), units, at);
    reasons.push({ lineId, sku, at: formatTime(at), units, why });
  }
  return reasons;
}

/** A line's records say how much of it stands rejected, so each rise is a rejection. */
async function* rejections(connection: Connection, ranges: readonly Range[]): AsyncGenerator<Rejection> {
  const standing = new Map<string, number>();
  for await (const { value } of readValues(connection, orderRejections, ranges)) {
    const { channel, orderId, lineId, sku, changedAt: at } = value;
    const key = rowKey(channel, orderId, lineId, sku);
    const quantity = quantityOf(value.quantity, value.exact);
    const more = quantity - (standing.get(key) ?? 0);
    if (quantity === 0) standing.delete(key);
    else standing.set(key, quantity);
    if (more > 0 && at !== null)
      yield [{ at, sku, outcome: 'rejected', units: toUnits(more), channel, orderId }, lineId];
  }
}

/** A connector's `oversold` alerts are about rejections, and say nothing of reservations. */
async function* shortfalls(connection: Connection): AsyncGenerator<Oversell> {
  const seen = new Set<string>();
  for await (const { value } of readValues(connection, alerts, await rangesOf(connection, [alerts.name]))) {
    const { id, kind, sku, message, raisedAt } = value;
    const short = kind === 'oversold' && !seen.has(id) ? SHORT_BY.exec(message.slice(sku?.length)) : null;
    if (!short || sku === null) continue;
    seen.add(id);
    yield { at: raisedAt, sku, outcome: 'short', units: Number(short[1]), channel: null, orderId: null };
  }
}
