import type { Command } from 'commander';
import type { OrderSummary, OrderView } from '../../schemas/queries/orders';
import { command, connected } from '../command';
import { countOption, type JsonFlag, signed } from '../options';
import { formatTable, plural, print, printJson, printTable, safeText, warn } from '../output';

const ORDER = 'CHANNEL/ORDER, or the id alone if just one channel in the settings has it';
const PAGE = 1000;

export function declare(program: Command): void {
  command(program, 'order', "show an order's lines, outcomes and events", 'stockline order web/1001')
    .argument('<order>', ORDER)
    .option('--json', 'print JSON')
    .action(show);
  command(program, 'orders', 'list the orders that still reserve stock', 'stockline orders --stranded')
    .option('--stranded', 'only those that have been open for 48 hours')
    .option('-n, --limit <count>', 'how many to show', countOption, 100)
    .option('--json', 'print JSON')
    .action(list);
  const example = 'stockline release web/1001 --reason "never paid"';
  signed(command(program, 'release', 'free what an order still reserves', example))
    .argument('<order>', ORDER)
    .action(release);
}

async function show(name: string, { json }: JsonFlag): Promise<void> {
  const client = await import('../../client/queries/orders.js');
  const order = await connected((connection) => client.findOrder(connection, name));
  await (json ? printJson(order) : print(describe(order)));
}

function describe(order: OrderView): string {
  const facts = [
    `${order.channel}/${order.orderId} is ${order.status}`,
    order.placedAt && `placed ${order.placedAt}`,
    order.buyer && `for ${order.buyer}`,
    order.paid ? 'paid' : order.expiresAt && `held until ${order.expiresAt}`,
  ];
  const lines = order.lines.map((it) => {
    const outcomes = it.outcomes.map(({ quantity, outcome }) => `${quantity} ${outcome}`).join(', ');
    return [it.lineId, it.sku, it.ordered, it.rejected, it.cancelled, it.shipped, it.open, outcomes || null];
  });
  const returns = order.returns.map((it) => [it.sku, it.restocked, it.announced]);
  const events = order.events.map((it) => {
    return [it.occurredAt, it.type, it.lineId ?? it.sku ?? '(all)', it.quantity, it.reference, it.warehouse];
  });
  return [
    safeText(facts.filter(Boolean).join(', ')),
    lines.length &&
      formatTable(['LINE', 'SKU', 'ORDERED', 'REJECTED', 'CANCELLED', 'SHIPPED', 'OPEN', 'OUTCOMES'], lines),
    returns.length && formatTable(['SKU', 'RESTOCKED', 'ANNOUNCED'], returns),
    events.length && formatTable(['TIME', 'EVENT', 'LINE', 'UNITS', 'REFERENCE', 'WAREHOUSE'], events),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function list({
  stranded,
  limit,
  json,
}: JsonFlag & Readonly<{ stranded?: boolean; limit: number }>): Promise<void> {
  const only = stranded ? 'stranded' : 'open';
  const found: OrderSummary[] = [];
  const client = await import('../../client/queries/orders.js');
  await connected(async (connection) => {
    let cursor: string | null = null;
    do {
      const page = await client.listOrders(connection, { only, cursor, limit: Math.min(PAGE, limit + 1) });
      found.push(...page.orders);
      cursor = page.next;
    } while (cursor !== null && found.length <= limit);
  });
  const shown = found.slice(0, limit).sort((a, b) => (a.placedAt ?? '').localeCompare(b.placedAt ?? ''));
  if (json) await printJson(shown);
  else if (found.length === 0) await print(`There are no ${only} orders.`);
  else {
    const rows = shown.map((it) => [`${it.channel}/${it.orderId}`, it.status, it.placedAt, it.openUnits]);
    await printTable(['ORDER', 'STATUS', 'PLACED', 'OPEN'], rows);
  }
  if (found.length > limit) warn(`There are more than ${plural(limit, 'order')}; raise --limit to see them.`);
}

async function release(name: string, options: JsonFlag & Readonly<{ reason: string; by: string }>): Promise<void> {
  const client = await import('../../client/queries/orders.js');
  const result = await connected(async (connection) => {
    const { channel, orderId } = await client.findOrder(connection, name);
    return client.releaseOrder(connection, { channel, orderId, by: options.by, reason: options.reason });
  });
  const order = safeText(`${result.order.channel}/${result.order.orderId}`);
  if (options.json) await printJson(result);
  else if (result.released === 0) await print(`${order} reserves nothing.`);
  else
    await print(`Released ${plural(result.released, 'unit')} of ${order}. Its channel has not been told to cancel it.`);
}
