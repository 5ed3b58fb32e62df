import { publishedSettings } from '../../client/admin/settings';
import { withConnection } from '../../client/connect';
import { linkedPages } from '../../client/queries/pages';
import { listStock, search, searchOrders } from '../../client/queries/search';
import { stockCsv } from '../../client/queries/stock-csv';
import { StocklineError } from '../../runtime/errors';
import {
  type ListedOrder,
  type ListedStock,
  MAX_LIST_PAGE,
  type OrderFilter,
  type StockFilter,
} from '../../schemas/queries/search';
import { printCsv } from '../long-lists';
import type { JsonFlag } from '../options';
import { formatTable, print, printJson, safeText, warn } from '../output';
import { describeStates } from './order';

type Limited = JsonFlag & Readonly<{ limit: number }>;
type Page = Readonly<{ total: number | null; next: string | null; behind: boolean }>;
export type StockFlags = Limited &
  Pick<StockFilter, 'only' | 'warehouse' | 'channel' | 'sort'> &
  Readonly<{ search?: string; descending?: boolean; csv?: boolean }>;

const BEHIND = 'The search index is behind, so recent changes may be missing.';

export async function showMatches(q: string, { limit, json }: Limited): Promise<void> {
  const found = await withConnection((connection) => search(connection, { q, limit }));
  if (found.behind) warn(BEHIND);
  if (json) return printJson(found);
  const deliveries = found.deliveries.map((it) => [it.deliveryId, it.status, it.to, it.dueAt]);
  const lots = found.lots.map((it) => [it.lotId, it.status, it.endsAt]);
  const tables = [
    found.skus.length > 0 && stockTable(found.skus, []),
    found.orders.length > 0 && orderTable(found.orders),
    deliveries.length > 0 && formatTable(['DELIVERY', 'STATUS', 'TO', 'DUE'], deliveries),
    lots.length > 0 && formatTable(['LOT', 'STATUS', 'ENDS'], lots),
  ].filter(Boolean);
  await print(tables.join('\n\n') || safeText(`Nothing matches ${JSON.stringify(q)}.`));
  if (found.more.length > 0) warn(`There are more ${found.more.join(' and ')}; add a word, or raise --limit.`);
}

export function showStockList({ search: q, descending, limit, json, csv, ...flags }: StockFlags): Promise<void> {
  const filter: StockFilter = { ...flags, q, order: descending ? 'descending' : 'ascending' };
  return withConnection(async (connection) => {
    if (csv) {
      const { headings, batches } = stockCsv(connection, await publishedSettings(connection), filter);
      return printCsv(batches, { headings, rows: (row) => [row] });
    }
    const pages = await firstPages(limit, (page) => listStock(connection, { ...filter, ...page }));
    const stock = pages.flatMap((page) => page.stock);
    if (json) await printJson(stock);
    else await print(stock.length > 0 ? stockTable(stock, pages[0]?.channels ?? []) : 'No SKU fits.');
    warnOfRest(pages, 'SKUs');
  });
}

export async function showOrderList(filter: OrderFilter, { limit, json }: Limited): Promise<void> {
  const pages = await withConnection((connection) =>
    firstPages(limit, (page) => searchOrders(connection, { ...filter, ...page })),
  );
  const orders = pages.flatMap((page) => page.orders);
  if (json) await printJson(orders);
  else await print(orders.length > 0 ? orderTable(orders) : 'No order fits.');
  warnOfRest(pages, 'orders');
}

async function firstPages<P extends Page>(
  rows: number,
  ask: (page: Readonly<{ after: string | null; limit: number; waitMs?: number }>) => Promise<P>,
): Promise<P[]> {
  if (rows === 0) throw new StocklineError('usage', 'give a --limit of 1 or more');
  const pages: P[] = [];
  const left = (): number => rows - pages.length * MAX_LIST_PAGE;
  const next = (after: string | null): Promise<P> =>
    ask({ after, limit: Math.min(left(), MAX_LIST_PAGE), waitMs: after === null ? undefined : 0 });
  for await (const page of linkedPages(next)) {
    pages.push(page);
    if (left() <= 0) break;
  }
  return pages;
}

function warnOfRest(pages: readonly Page[], noun: string): void {
  const { behind, next, total } = pages.at(-1) ?? {};
  if (behind) warn(BEHIND);
  if (next) warn(`There are ${total?.toLocaleString('en') ?? 'more'} ${noun}; raise --limit to see them all.`);
}

function stockTable(stock: readonly ListedStock[], channels: readonly string[]): string {
  const rows = stock.map((it) => [
    it.sku,
    it.name,
    ...[it.onHand, it.reserved, it.free, it.incoming].map((units) => (it.type === 'stock' || units ? units : null)),
    ...channels.map((channel) => it.available[channel]),
    [...(it.type === 'stock' ? [] : [it.type]), ...it.states].join(', ') || null,
  ]);
  return formatTable(['SKU', 'NAME', 'ON HAND', 'RESERVED', 'FREE', 'INCOMING', ...channels, 'STATE'], rows);
}

function orderTable(orders: readonly ListedOrder[]): string {
  const rows = orders.map((it) => [
    `${it.channel}/${it.orderId}`,
    it.orderNumber,
    it.status,
    it.placedAt,
    describeStates(it.states),
    it.warehouses.join(', ') || null,
  ]);
  return formatTable(['ORDER', 'NUMBER', 'STATUS', 'PLACED', 'UNITS', 'WAREHOUSE'], rows);
}
