import { randomUUID } from 'node:crypto';
import type { Settings } from '../../domain/settings';
import { resolveChannel } from '../../domain/settings/names';
import { sumUnits } from '../../domain/sum';
import { addUnits } from '../../runtime/codec/quantity';
import { identifier, optional } from '../../runtime/codec/shape';
import { notFound, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { ledgerLive } from '../../schemas/messages/ledger';
import { type OrderName, orderKey, ordersInbox } from '../../schemas/messages/orders';
import type { OrderSummary, OrderView, ResolvedDoubt } from '../../schemas/queries/order-views';
import {
  type OrderHealth,
  type OrderPageRequest,
  orderHealthQuery,
  orderPageQuery,
  orderQuery,
} from '../../schemas/queries/orders';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { recordAction } from '../actions/actions';
import { checkRequest, postAndWait, type Signature } from '../admin/operator';
import { publishedSettings } from '../admin/settings';

const MAX_PAGE = 1000;

export type OrderListOptions = Readonly<{ only: OrderPageRequest['only']; cursor?: string | null; limit?: number }>;

/** The channel may be given by an alias, and in any case. */
export async function getOrder(connection: Connection, channel: string, orderId: string): Promise<OrderView> {
  const order = await askOnChannel(connection, await publishedSettings(connection), { channel, orderId });
  if (order) return order;
  throw notFound(`there is no order ${JSON.stringify(orderKey(channel, orderId))}`);
}

/** Finds an order by `channel/orderId`, or by its id alone among the channels in the settings. */
export async function findOrder(connection: Connection, name: string): Promise<OrderView> {
  const settings = await publishedSettings(connection);
  const [channel = '', ...rest] = name.split('/');
  const named = rest.length > 0 ? await askOnChannel(connection, settings, { channel, orderId: rest.join('/') }) : null;
  if (named) return named;
  const everywhere = [...settings.channels.map((each) => each.name), AUCTION_CHANNEL];
  const answers = await Promise.all(everywhere.map((channel) => ask(connection, { channel, orderId: name })));
  const found = answers.filter((order) => order !== null);
  if (found.length > 1) {
    const names = found.map((order) => orderKey(order.channel, order.orderId)).join(', ');
    throw wrongUsage(`several channels have that order; name one of ${names}`);
  }
  if (found[0]) return found[0];
  throw notFound(`there is no order ${JSON.stringify(name)}; try CHANNEL/ORDER`);
}

/** A page of orders, partition by partition. Pass `next` as the cursor of the following page, until it is null. */
export async function listOrders(
  { queries }: Connection,
  { only, cursor, limit = 100 }: OrderListOptions,
): Promise<{ orders: OrderSummary[]; next: string | null }> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE) {
    throw wrongUsage(`a page holds 1 to ${MAX_PAGE} orders`);
  }
  const partitions = await queries.partitions(orderPageQuery.service);
  let { partition, after } = readCursor(cursor ?? '0.');
  const orders: OrderSummary[] = [];
  while (partition < partitions && orders.length < limit) {
    const page = await queries.askPartition(orderPageQuery, partition, { only, after, limit: limit - orders.length });
    orders.push(...page.orders);
    after = page.next;
    if (after === null) partition++;
  }
  return {
    orders,
    next: partition < partitions ? `${partition}.${Buffer.from(after ?? '').toString('base64url')}` : null,
  };
}

function readCursor(cursor: string): { partition: number; after: string | null } {
  const [, partition, after = ''] = /^(\d{1,6})\.([\w-]*)$/.exec(cursor) ?? [];
  if (partition === undefined) throw wrongUsage('the cursor is not one that a page of orders gave');
  return { partition: Number(partition), after: Buffer.from(after, 'base64url').toString() || null };
}

/** `conflictRate` is a fraction, over the last 24 hours. */
export async function orderHealth({ queries }: Connection): Promise<OrderHealth & { conflictRate: number }> {
  const parts = await queries.askAll(orderHealthQuery, null);
  const total = (field: keyof OrderHealth): number => sumUnits(parts, (part) => part[field]);
  const [lines, conflicts] = [total('lines'), total('conflicts')];
  return {
    open: total('open'),
    stranded: total('stranded'),
    doubted: total('doubted'),
    lines,
    conflicts,
    conflictRate: conflicts / (lines || 1),
  };
}

/** Cancels whatever is open of an order, and returns once the ledger has booked that. */
export async function releaseOrder(
  connection: Connection,
  request: OrderName & Signature,
): Promise<{ released: number; order: OrderView }> {
  const { by, reason, ...named } = checkRequest({ channel: identifier, orderId: identifier }, request);
  const before = await getOrder(connection, named.channel, named.orderId);
  if (before.openUnits === 0) return { released: 0, order: before };
  const { channel, orderId } = before;
  const command = { type: 'release', channel, orderId, commandId: randomUUID(), repair: { by, reason } } as const;
  await recordAction(connection, { action: 'release', subject: orderKey(channel, orderId), by, reason });
  await postAndWait(connection, ordersInbox, orderKey(channel, orderId), command, [ledgerLive]);
  const order = await getOrder(connection, channel, orderId);
  const cancelled = ({ lines }: OrderView): number => sumUnits(lines, (line) => line.cancelled);
  return { released: addUnits(cancelled(order), -cancelled(before)), order };
}

export type DoubtRequest = OrderName & Signature & Readonly<{ lineId?: string }>;

/** Keeps or rejects an order's lines that are in doubt, or one of them. Returns the answers that it recorded. */
export async function resolveDoubt(
  connection: Connection,
  verdict: ResolvedDoubt['verdict'],
  request: DoubtRequest,
): Promise<{ resolved: ResolvedDoubt[]; order: OrderView }> {
  const fields = { channel: identifier, orderId: identifier, lineId: optional(identifier) };
  const { by, reason, lineId, ...named } = checkRequest(fields, request);
  const before = await getOrder(connection, named.channel, named.orderId);
  const { channel, orderId } = before;
  const key = orderKey(channel, orderId);
  const what = lineId === null ? 'no line' : `no line ${JSON.stringify(lineId)}`;
  const noDoubt = notFound(`the order ${JSON.stringify(key)} has ${what} in doubt`);
  // No line is in doubt below format level 2, so an older replica is never sent this command.
  if (!before.doubted.some((line) => line.lineId === (lineId ?? line.lineId))) throw noDoubt;
  const command = { type: 'resolveDoubt', channel, orderId, lineId, verdict, repair: { by, reason } } as const;
  const detail = lineId === null ? 'every line in doubt' : `line ${lineId}`;
  await recordAction(connection, { action: verdict, subject: key, detail, by, reason });
  await postAndWait(connection, ordersInbox, key, command, [ledgerLive]);
  const order = await getOrder(connection, channel, orderId);
  const resolved = order.resolvedDoubts.slice(before.resolvedDoubts.length).filter((each) => each.verdict === verdict);
  // Stock may have covered the line meanwhile, or someone else may have answered first.
  if (resolved.length === 0) throw noDoubt;
  return { resolved, order };
}

/** An order is kept under the name that it came with, if the settings did not know that name then. */
async function askOnChannel(connection: Connection, settings: Settings, order: OrderName): Promise<OrderView | null> {
  const channel = resolveChannel(settings, order.channel)?.name ?? order.channel;
  const asWritten = await ask(connection, order);
  return asWritten ?? (channel === order.channel ? null : ask(connection, { channel, orderId: order.orderId }));
}

function ask({ queries }: Connection, order: OrderName): Promise<OrderView | null> {
  return queries.ask(orderQuery, orderKey(order.channel, order.orderId), order);
}
