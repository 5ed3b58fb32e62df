import { type Command, Option } from 'commander';
import { sumUnits } from '../../domain/sum';
import type { Connection } from '../../runtime/service';
import { ORDER_FILTERS } from '../../schemas/queries/order-states';
import type { OrderSummary, OrderView, RejectionReason, ResolvedDoubt } from '../../schemas/queries/order-views';
import type { OrderFilter } from '../../schemas/queries/search';
import { command, connected } from '../command';
import { countOption, type JsonFlag, nameOption, signed } from '../options';
import { plural, print, printJson, printTable, safeText, warn } from '../output';

const ORDER = 'CHANNEL/ORDER, or the id alone if just one channel in the settings has it';
const PAGE = 1000;

type Signed = JsonFlag & Readonly<{ reason: string; by: string }>;
type Filter = 'stranded' | 'doubted' | 'unmatched' | 'rejected' | 'all';
type ListOptions = JsonFlag &
  Pick<OrderFilter, 'state' | 'channel'> &
  Readonly<Partial<Record<Filter, boolean>> & { search?: string; sku?: string; limit: number }>;

export function declare(program: Command): void {
  command(program, 'order', "show an order's lines, outcomes and events", 'stockline order web/1001')
    .argument('<order>', ORDER)
    .option('--json', 'print JSON')
    .action(show);
  const inAnyState = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts(['doubted', 'unmatched']);
  command(program, 'orders', 'list the orders that still reserve stock, or any others', 'stockline orders --rejected')
    .addOption(
      inAnyState('--all', 'orders in every state, the newest first').conflicts(['stranded', 'state', 'rejected']),
    )
    .addOption(inAnyState('--rejected', 'only those with rejected units').conflicts(['stranded', 'state']))
    .addOption(
      inAnyState('--state <state>', 'only those in this state, or with units in it')
        .choices(ORDER_FILTERS)
        .conflicts('stranded'),
    )
    .addOption(inAnyState('--channel <name>', "only this channel's").argParser(nameOption))
    .addOption(inAnyState('--search <words>', 'only those with these words in their id or number, in any state'))
    .option('--stranded', 'only those that have been open for 48 hours')
    .addOption(new Option('--doubted', 'only the lines that wait for you to keep or reject them').conflicts('stranded'))
    .addOption(
      new Option('--unmatched', 'only the lines whose SKU had never been counted').conflicts(['stranded', 'doubted']),
    )
    .addOption(
      inAnyState('--sku <sku>', 'only those that reserve this SKU, in kits too, the newest first')
        .argParser(nameOption)
        .conflicts(['all', 'rejected', 'state', 'channel', 'search', 'stranded']),
    )
    .option('-n, --limit <count>', 'how many to show', countOption, 100)
    .option('--json', 'print JSON')
    .action(list);
  const example = 'stockline release web/1001 --reason "never paid"';
  signed(command(program, 'release', 'free what an order still reserves', example))
    .argument('<order>', ORDER)
    .action(release);
  const verdicts = [
    ['keep', 'keep a line that is in doubt backordered', 'it is on the shelf'],
    ['reject', 'reject a line that is in doubt, so that it is refunded', 'the shelf is empty'],
  ] as const;
  for (const [verdict, description, reason] of verdicts) {
    signed(command(program, verdict, description, `stockline ${verdict} web/1001 --reason "${reason}"`))
      .argument('<order>', ORDER)
      .option('--line <id>', 'only this line, and not all that are in doubt')
      .action((name: string, options: Signed & Readonly<{ line?: string }>) => resolve(verdict, name, options));
  }
}

async function show(name: string, { json }: JsonFlag): Promise<void> {
  const client = await import('../../client/queries/orders.js');
  const { withShippedFrom } = await import('../../client/queries/shipped-from.js');
  const order = await connected(async (connection) => {
    const found = await withShippedFrom(connection, await client.findOrder(connection, name));
    return { ...found, rejections: await reasonsFor(connection, found) };
  });
  await (json ? printJson(order) : print((await import('../views/order.js')).describeOrder(order, order.rejections)));
}

/** The reasons come from the changelog, and an order is still shown while that is down. */
async function reasonsFor(connection: Connection, order: OrderView): Promise<RejectionReason[]> {
  if (order.lines.every(({ rejected }) => rejected === 0)) return [];
  try {
    return await (await import('../../client/reports/oversold.js')).rejectionReasons(connection, order);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    warn(`The reasons for its rejections could not be read: ${error.message}`);
    return [];
  }
}

async function listHolding(sku: string, { limit, json }: ListOptions): Promise<void> {
  const client = await import('../../client/queries/holders.js');
  const { orders, total } = await connected((connection) => client.listHolders(connection, { sku, limit }));
  const rows = orders.map((it) => [`${it.channel}/${it.orderId}`, it.status, it.placedAt, it.units]);
  if (json) await printJson(orders);
  else if (total === 0) await print(`No open order reserves ${safeText(sku)}.`);
  else await printTable(['ORDER', 'STATUS', 'PLACED', 'UNITS'], rows);
  if (total > limit) warn(`There are ${plural(total, 'order')}; raise --limit to see them all.`);
}

async function list({ limit, json, sku, ...filters }: ListOptions): Promise<void> {
  if (sku !== undefined) return listHolding(sku, { limit, json });
  const only = (['stranded', 'doubted', 'unmatched'] as const).find((filter) => filters[filter]) ?? 'open';
  const { all, rejected, state = rejected ? 'rejected' : undefined, channel, search: q } = filters;
  if (all || state || channel || q !== undefined) {
    const anyState = all || (q !== undefined && only === 'open');
    const filter = { state: state ?? (anyState ? undefined : only), channel, q };
    return (await import('../views/search.js')).showOrderList(filter, { limit, json });
  }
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
  else if (only === 'doubted' || only === 'unmatched') {
    const rows = shown.flatMap((it) =>
      it[only].map((line) => [`${it.channel}/${it.orderId}`, it.placedAt, line.lineId, line.sku, line.quantity]),
    );
    await printTable(['ORDER', 'PLACED', 'LINE', 'SKU', 'UNITS'], rows);
  } else {
    const rows = shown.map((it) => [
      `${it.channel}/${it.orderId}`,
      it.status,
      it.placedAt,
      it.openUnits,
      it.warehouses.join(', ') || null,
    ]);
    await printTable(['ORDER', 'STATUS', 'PLACED', 'OPEN', 'WAREHOUSE'], rows);
  }
  if (found.length > limit) warn(`There are more than ${plural(limit, 'order')}; raise --limit to see them.`);
}

async function release(name: string, options: Signed): Promise<void> {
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

async function resolve(
  verdict: ResolvedDoubt['verdict'],
  name: string,
  { line, by, reason, json }: Signed & Readonly<{ line?: string }>,
): Promise<void> {
  const client = await import('../../client/queries/orders.js');
  const result = await connected(async (connection) => {
    const { channel, orderId } = await client.findOrder(connection, name);
    return client.resolveDoubt(connection, verdict, { channel, orderId, lineId: line, by, reason });
  });
  const units = plural(
    sumUnits(result.resolved, ({ quantity }) => quantity),
    'unit',
  );
  const order = safeText(`${result.order.channel}/${result.order.orderId}`);
  if (json) await printJson(result);
  else if (verdict === 'keep') await print(`Kept ${units} of ${order} backordered.`);
  else await print(`Rejected ${units} of ${order}. Its channel is told to refund what is rejected.`);
}
