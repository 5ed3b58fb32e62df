import type { Columns } from './columns';
import { columnNames } from './header';
import { badFile, quoted, type Row, type Sheet, textOf } from './rows';
import { findRow } from './source';

/** What counts when rows name the same position and bin. With no rule, they must agree. */
export type RepeatRule = 'sum' | 'lowest';

/** Thrown by the tally, which keeps too little of a row to say how two differ. */
export class DisagreeingRows extends Error {
  constructor(
    readonly sku: string,
    readonly lines: readonly [number, number],
  ) {
    super(`the rows of ${sku} disagree`);
  }
}

/** Reads the two rows again, and names the columns in which they differ. */
export async function explain({ sku, lines }: DisagreeingRows, sheet: Sheet, { headers }: Columns): Promise<Error> {
  const rows: Row[] = [];
  await findRow(sheet, (row) => lines.includes(row.line) && rows.push(row) === lines.length);
  const [a, b] = rows;
  const differing = [...headers.keys()].filter((index) => textOf(a?.cells[index]) !== textOf(b?.cells[index]));
  return badFile(
    `${quoted(sku)} is on lines ${a?.line} and ${b?.line}, which differ in ${columnNames(headers, differing)}; ` +
      'add --repeats sum if they are different units, or --repeats lowest if they are the same ones, ' +
      'or name the column that tells them apart with --warehouse-column or --bin-column',
  );
}
