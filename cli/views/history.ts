import { withConnection } from '../../client/connect';
import type { Reader } from '../../client/queries/changelog';
import { type Entry, historyOf } from '../../client/queries/history';
import { stockedAs, stockOf } from '../../client/queries/stock';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import { type Cell, warn } from '../output';

type Flags = Readonly<{
  limit: number;
  all?: boolean;
  oldestFirst?: boolean;
  after?: number;
  from?: number;
  to?: number;
  csv?: boolean;
  json?: boolean;
}>;

const COLUMNS = [
  ['number', '#'],
  ['bookedAt', 'Booked'],
  ['occurredAt', 'Happened'],
  ['warehouse', 'Warehouse'],
  ['channel', 'Only for'],
  ['type', 'Entry'],
  ['quantity', 'Units'],
  ['onHand', 'On hand'],
  ['reserved', 'Reserved'],
  ['cause', 'Cause'],
  ['reference', 'Reference'],
  ['reason', 'Reason'],
] as const;

const CSV_FIELDS = [...COLUMNS.map(([field]) => field), 'onHandChange', 'reservedChange'] as const;
const CSV: Layout<Entry> = { headings: CSV_FIELDS, rows: (entry) => [CSV_FIELDS.map((field) => entry[field])] };

const TABLE: Layout<Entry> = {
  headings: COLUMNS.map(([, heading]) => heading),
  rows(entry): Cell[][] {
    const signed = { ...entry, quantity: entry.onHandChange || entry.reservedChange };
    return [COLUMNS.map(([field]) => signed[field])];
  },
};

export function showHistory(sku: string, flags: Flags): Promise<void> {
  return withConnection(async (connection) => {
    const remarks = new Set<string>();
    const batches = pages(connection, await whoseHistory(connection, sku, remarks), flags, remarks);
    await (flags.json ? printJsonList(batches) : flags.csv ? printCsv(batches, CSV) : printTables(batches, TABLE));
    for (const remark of remarks) warn(remark);
  });
}

/** A name has entries only if it was stocked once. Otherwise those of the SKU that it stands for are shown. */
async function whoseHistory(reader: Reader, sku: string, remarks: Set<string>): Promise<string> {
  const holder = await stockedAs(reader, sku);
  if (holder === sku) return sku;
  const hasOwn = (await stockOf(reader, sku)).entries > 0;
  const whose = hasOwn ? 'whose history has the entries since then' : 'whose entries these are';
  remarks.add(`${sku} is another name for ${holder}, ${whose}.`);
  return hasOwn ? sku : holder;
}

async function* pages(reader: Reader, sku: string, flags: Flags, remarks: Set<string>): AsyncGenerator<Entry[]> {
  const order = flags.oldestFirst ? 'oldest' : 'newest';
  let after = flags.after ?? null;
  for (let limit = flags.all ? Infinity : flags.limit; limit > 0; ) {
    const { entries, total, next, behind } = await historyOf(reader, sku, { ...flags, order, after, limit });
    if (behind) remarks.add('The changelog is behind the ledger, so the newest entries may be missing.');
    // This fails for a SKU that was mistyped, and not for one that only the catalogue has named.
    else if (total === 0) await stockOf(reader, sku);
    yield entries;
    if (next === null) return;
    after = next;
    limit -= entries.length;
    if (limit === 0)
      remarks.add(`The SKU has ${total.toLocaleString('en')} entries; go on with --after ${next}, or add --all.`);
  }
}
