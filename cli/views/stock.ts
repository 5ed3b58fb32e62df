import { publishedSettings } from '../../client/admin/settings';
import { withConnection } from '../../client/connect';
import { allStock, allStockThen, type Stock, type StockThen, stockOf, stockThen } from '../../client/queries/stock';
import type { Level } from '../../domain/levels';
import { formatTime } from '../../runtime/wire/time';
import type { Moment } from '../../schemas/queries/changelog';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import { formatTable, print, printJson, safeText } from '../output';

type Flags = Readonly<{ at?: number; bookedAt?: number; json?: boolean; csv?: boolean; table?: boolean }>;

const LEVEL_HEADINGS = ['On hand', 'Reserved', 'Free'];

/** `stockline import` reads these headings back. */
const BY_POSITION: Layout<Stock | StockThen> = {
  headings: ['sku', 'warehouse', 'channel', 'on_hand', 'reserved', 'free'],
  rows: ({ sku, positions }) => positions.map((at) => [sku, at.warehouse, at.channel, ...figures(at)]),
};

export async function showStock(sku: string, flags: Flags): Promise<void> {
  const moment = momentOf(flags);
  const stock = await withConnection<Stock | StockThen>((connection) =>
    moment ? stockThen(connection, sku, moment) : stockOf(connection, sku),
  );
  if (flags.json) return printJson(stock);
  const when = moment ? `${moment.by === 'bookedAt' ? ' as booked' : ''} at ${formatTime(moment.time)}` : '';
  const parts = [`${safeText(sku)}${when}: ${stock.onHand} on hand, ${stock.reserved} reserved`];
  if (stock.available === null) {
    const rows = stock.positions.map((at) => [at.warehouse, at.channel, ...figures(at)]);
    parts.push(formatTable(['Warehouse', 'Only for', ...LEVEL_HEADINGS], rows));
  } else {
    const rows = stock.positions.map((at) => [at.warehouse, at.channel, ...figures(at), at.withheld, at.countedAt]);
    parts.push(formatTable(['Warehouse', 'Only for', ...LEVEL_HEADINGS, 'Withheld', 'Counted'], rows));
    parts.push(formatTable(['Channel', 'Available'], Object.entries(stock.available)));
    if (!stock.catalogued) parts.push('It is not offered until the catalogue names it.');
  }
  return print(parts.join('\n\n'));
}

export function exportStock(flags: Flags): Promise<void> {
  const moment = momentOf(flags);
  return withConnection(async (connection) => {
    const batches = moment ? allStockThen(connection, moment) : allStock(connection);
    if (flags.json) return printJsonList<Stock | StockThen>(batches);
    if (flags.csv || !(flags.table || process.stdout.isTTY)) return printCsv(batches, BY_POSITION);
    const channels = moment ? [] : (await publishedSettings(connection)).channels.map(({ name }) => name);
    return printTables<Stock | StockThen>(batches, {
      headings: ['SKU', ...LEVEL_HEADINGS, ...channels],
      rows: (stock) => [[stock.sku, ...figures(stock), ...channels.map((channel) => stock.available?.[channel])]],
    });
  });
}

function momentOf({ at, bookedAt }: Flags): Moment | null {
  if (at !== undefined) return { by: 'occurredAt', time: at };
  return bookedAt === undefined ? null : { by: 'bookedAt', time: bookedAt };
}

function figures({ onHand, reserved }: Level): number[] {
  return [onHand, reserved, onHand - reserved];
}
