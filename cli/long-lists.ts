import { BYTE_ORDER_MARK, csvLines } from '../stock-files/csv-text';
import { type Cell, formatTable, print, safeLines, safeText } from './output';

/** How the items of a long list become rows. */
export type Layout<T> = Readonly<{ headings: readonly string[]; rows(item: T): Cell[][] }>;

/** One JSON array, with an item on each line. If the list fails half-way, what was printed does not parse. */
export async function printJsonList<T>(batches: AsyncIterable<readonly T[]>): Promise<void> {
  let held = '[';
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    const lines = [held === '[' ? held : `${held},`, ...batch.map((item) => `${safeText(JSON.stringify(item))},`)];
    held = lines.pop()?.slice(0, -1) ?? '';
    await print(lines.join('\n'));
  }
  await print(`${held}\n]`);
}

export async function printCsv<T>(
  batches: AsyncIterable<readonly T[]> | Iterable<readonly T[]>,
  layout: Layout<T>,
): Promise<void> {
  const { isTTY } = process.stdout;
  let header = `${isTTY ? '' : BYTE_ORDER_MARK}${layout.headings.join()}\n`;
  for await (const batch of batches) {
    const text = header + csvLines(batch.flatMap(layout.rows));
    header = '';
    if (text !== '') await print((isTTY ? safeLines(text) : text).slice(0, -1));
  }
  if (header !== '') await print(header.slice(0, -1));
}

/** A long list comes as a run of tables, because its widest cell is not known until its end. */
export async function printTables<T>(batches: AsyncIterable<readonly T[]>, layout: Layout<T>): Promise<void> {
  let tables = 0;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    await print((tables++ > 0 ? '\n' : '') + formatTable(layout.headings, batch.flatMap(layout.rows)));
  }
  if (tables === 0) await print(formatTable(layout.headings, []));
}
