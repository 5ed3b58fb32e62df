import type { Database } from 'better-sqlite3';
import { StocklineError } from '../../runtime/errors';
import type { TextFilter } from './text-index';

export type PageRequest = Readonly<{
  /** The table that is sorted, with the columns `id` and `grp`, and its index on the group and then on `columns`. */
  table: string;
  index: string;
  /** Together they are unique. */
  columns: readonly string[];
  descending: boolean;
  /** The table that has each id's text. */
  documents: string;
  groups: readonly number[];
  text: TextFilter | null;
  after: string | null;
  limit: number;
}>;

/** A page of ids. The next starts after its last row's place in the order, so rows that change meanwhile move no others. */
export function pageOf(db: Database, request: PageRequest): { ids: number[]; next: string | null } {
  const { table, index, documents, groups, text, descending, limit } = request;
  const columns = request.columns.map((column) => `listed.${column}`);
  const after = request.after === null ? null : readCursor(request.after, index, columns.length);
  const from = text?.candidates
    ? `json_each(?) AS candidate CROSS JOIN ${table} AS listed ON listed.id = candidate.value`
    : `${table} AS listed INDEXED BY ${index}`;
  const tests = [
    // The plus keeps SQLite from reading whole groups when it has a few candidates.
    `${text?.candidates ? '+' : ''}listed.grp IN (SELECT value FROM json_each(?))`,
    after && `(${columns}) ${descending ? '<' : '>'} (${columns.map(() => '?')})`,
    // SQLite would turn EXISTS into a join, and then read each group to its end however soon the page is full.
    text && `(SELECT ${text.sql} FROM ${documents} AS doc WHERE doc.id = listed.id)`,
  ];
  const select = `SELECT listed.id, ${columns} FROM ${from} WHERE ${tests.filter(Boolean).join(' AND ')}
    ORDER BY ${columns.map((column) => (descending ? `${column} DESC` : column))} LIMIT ?`;
  const lists = [text?.candidates, groups].flatMap((ids) => (ids ? JSON.stringify(ids) : []));
  const rows = db
    .prepare<unknown[], [number, ...unknown[]]>(select)
    .raw()
    .all(...lists, ...(after ?? []), ...(text?.params ?? []), limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    ids: rows.slice(0, limit).map(([id]) => id),
    next: last ? Buffer.from(JSON.stringify([index, ...last.slice(1)])).toString('base64url') : null,
  };
}

function readCursor(cursor: string, index: string, length: number): unknown[] {
  try {
    const [own, ...values]: unknown[] = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    const plain = values.every((value) => typeof value === 'string' || typeof value === 'number');
    if (own === index && values.length === length && plain) return values;
  } catch {
    // It is refused like any other that does not fit.
  }
  throw new StocklineError('usage', 'the cursor is not one that a page of this list gave');
}
