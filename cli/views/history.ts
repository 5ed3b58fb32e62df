import { withConnection } from '../../client/connect';
import type { Reader } from '../../client/queries/changelog';
import { type Entry, historyOf } from '../../client/queries/history';
import { stockedAs, stockOf } from '../../client/queries/stock';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import { warn } from '../output';

type Flags = Readonly<{
  limit: number;
  all?: boolean;
  oldestFirst?: boolean;
  after?: number;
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

export function showHistory(sku: string, flags: Flags): Promise<void> {
  const layout: Layout<Entry> = {
    headings: COLUMNS.map(([field, heading]) => (flags.csv ? field : heading)),
    rows: (entry) => [COLUMNS.map(([field]) => entry[field])],
  };
  return withConnection(async (connection) => {
    const remarks = new Set<string>();
    const batches = pages(connection, await whoseHistory(connection, sku, remarks), flags, remarks);
    await (flags.json ? printJsonList(batches) : (flags.csv ? printCsv : printTables)(batches, layout));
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
    const { entries, total, next, behind } = await historyOf(reader, sku, { order, after, limit });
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
