import { publishedSettings } from '../../client/admin/settings';
import { withConnection } from '../../client/connect';
import {
  allPositions,
  allStock,
  allStockThen,
  type StockThen,
  stockedAs,
  stockOf,
  stockThen,
} from '../../client/queries/stock';
import type { Level } from '../../domain/levels';
import { addUnits } from '../../runtime/codec/quantity';
import { formatTime } from '../../runtime/wire/time';
import type { Moment } from '../../schemas/queries/changelog';
import type { PositionLine } from '../../schemas/queries/ledger';
import type { Stock } from '../../schemas/queries/stock-views';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import { formatTable, print, printJson, safeText } from '../output';
import { describeDefinition } from './definition';

type Flags = Readonly<{ at?: number; bookedAt?: number; json?: boolean; csv?: boolean; table?: boolean }>;

const LEVEL_HEADINGS = ['On hand', 'Reserved', 'Free'];

/** `stockline import` reads these headings back. */
const HEADINGS = ['sku', 'warehouse', 'channel', 'on_hand', 'reserved', 'free', 'picked', 'in_doubt', 'incoming'];
const BY_POSITION: Layout<PositionLine> = { headings: HEADINGS, rows: ({ sku, cells }) => [[sku, ...cells]] };
const BY_PAST_POSITION: Layout<StockThen> = {
  headings: HEADINGS,
  rows: ({ sku, positions }) =>
    positions.map((at) => [sku, at.warehouse, at.channel, ...levels(at), ...notInEntries(at)]),
};

/** For a name, the text goes on to the SKU that holds its stock. */
export function showStock(sku: string, flags: Flags): Promise<void> {
  const moment = momentOf(flags);
  return withConnection(async (connection) => {
    const read = (name: string): Promise<Stock | StockThen> =>
      moment ? stockThen(connection, name, moment) : stockOf(connection, name);
    const stock = await read(sku);
    if (flags.json) return printJson(stock);
    const holder = await stockedAs(connection, sku);
    const shown = holder === sku ? [stock] : [stock, await read(holder)];
    return print(shown.map((each) => describeStock(each, moment)).join('\n\n'));
  });
}

function describeStock(stock: Stock | StockThen, moment: Moment | null): string {
  const { sku } = stock;
  const when = moment ? `${moment.by === 'bookedAt' ? ' as booked' : ''} at ${formatTime(moment.time)}` : '';
  const parts = [`${safeText(sku)}${when}: ${stock.onHand} on hand, ${stock.reserved} reserved`];
  if (stock.available === null) {
    const rows = stock.positions.map((at) => [at.warehouse, at.channel, ...levels(at)]);
    parts.push(formatTable(['Warehouse', 'Only for', ...LEVEL_HEADINGS], rows));
  } else if (stock.definition) {
    const earlier = stock.reserved > 0 ? ` Earlier orders reserve ${stock.reserved} of it as a stocked SKU.` : '';
    parts[0] = describeDefinition(sku, stock.definition) + earlier;
    if (stock.definition.type !== 'untracked')
      parts.push(formatTable(['Channel', 'Available'], Object.entries(stock.available)));
  } else {
    if (stock.incoming > 0) parts[0] += `, ${stock.incoming} incoming`;
    const rows = stock.positions.map((at) => [
      at.warehouse,
      at.channel,
      ...levels(at),
      ...notInEntries(at),
      at.withheld,
      at.countedAt,
    ]);
    parts.push(
      formatTable(
        ['Warehouse', 'Only for', ...LEVEL_HEADINGS, 'Picked', 'In doubt', 'Incoming', 'Withheld', 'Counted'],
        rows,
      ),
    );
    const unsellable = stock.positions.filter(({ sellable }) => sellable === false).map(({ warehouse }) => warehouse);
    if (unsellable.length > 0) parts.push(safeText(`Not sellable: ${[...new Set(unsellable)].join(', ')}.`));
    parts.push(formatTable(['Channel', 'Available'], Object.entries(stock.available)));
    if (!stock.catalogued) parts.push('It is not offered until the catalogue names it.');
  }
  return parts.join('\n\n');
}

export function exportStock(flags: Flags): Promise<void> {
  const moment = momentOf(flags);
  return withConnection(async (connection) => {
    if (flags.csv || !(flags.json || flags.table || process.stdout.isTTY))
      return moment
        ? printCsv(allStockThen(connection, moment), BY_PAST_POSITION)
        : printCsv(allPositions(connection), BY_POSITION);
    const batches = moment ? allStockThen(connection, moment) : allStock(connection);
    if (flags.json) return printJsonList<Stock | StockThen>(batches);
    const channels = moment ? [] : (await publishedSettings(connection)).channels.map(({ name }) => name);
    return printTables<Stock | StockThen>(batches, {
      headings: ['SKU', ...LEVEL_HEADINGS, ...(moment ? [] : ['Incoming']), ...channels],
      rows: (stock) => [
        [
          stock.sku,
          ...levels(stock),
          ...(stock.available ? [stock.incoming, ...channels.map((channel) => stock.available[channel])] : []),
        ],
      ],
    });
  });
}

function momentOf({ at, bookedAt }: Flags): Moment | null {
  if (at !== undefined) return { by: 'occurredAt', time: at };
  return bookedAt === undefined ? null : { by: 'bookedAt', time: bookedAt };
}

/** The ledger's entries do not say what was picked, in doubt or incoming, so a past stock lacks those. */
type Shown = Level & Partial<Pick<Stock, 'free' | 'picked' | 'inDoubt' | 'incoming'>>;

function levels({ onHand, reserved, free = addUnits(onHand, -reserved) }: Shown): number[] {
  return [onHand, reserved, free];
}

function notInEntries({ picked, inDoubt, incoming }: Shown): (number | undefined)[] {
  return [picked, inDoubt, incoming];
}
