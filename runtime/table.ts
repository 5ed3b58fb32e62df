import { type Codec, codec } from './codec/codec';
import type { Shape } from './codec/shape';

/** A kind of row that a processor keeps. The name is stored with the rows, and is lower-case letters and `_`. */
export type Table<T> = Readonly<{
  name: string;
  shape: Shape<T>;
  codec: Codec<T>;
  /** When this row's timer is due, if it has one. */
  dueAt?(row: T): number | null;
  /** From this time on the row reads as absent, and its space is reclaimed with no work for the service. */
  expiresAt?(row: T): number | null;
  /**
   * For a history that is long, and seldom read or changed. A row that has an expiry and no timer is then closed: it
   * is stored once, and costs later rows nothing. `scan` leaves it out. The service must have a closed topic.
   */
  closes?: true;
}>;

export function table<T>(
  name: string,
  shape: Shape<T>,
  options: Pick<Table<T>, 'dueAt' | 'expiresAt' | 'closes'> = {},
): Table<T> {
  return { name, shape, codec: codec(shape), ...options };
}

/** One partition's rows of one table. Within a batch, `get` returns the same object each time. */
export interface Rows<T> {
  /** The row may be changed in place, but must then be `put`. */
  get(key: string): T | undefined;
  /** The row is encoded when the batch ends, so later changes to the same object are stored too. */
  put(key: string, row: T): void;
  delete(key: string): void;
  /**
   * Up to `limit` rows in the order of their keys' bytes; fewer means that there are no more. It first writes the
   * table's recent changes to SQLite, so it is for sweeps and queries, and not for every message.
   */
  scan(range: KeyRange): [key: string, row: T][];
  /** The closed rows, in no order. A sweep may keep it between batches, and gets the rows that close meanwhile too. */
  closed(): Generator<[key: string, row: T], void>;
}

export type KeyRange = Readonly<{ prefix?: string; after?: string | null; limit: number }>;

/** Few enough that an order hardly waits for a page. */
const PAGE_ROWS = 1000;

/** One page of rows. `next` is the `after` of the following page, or null after the last. */
export function scanPage<T>(
  rows: Pick<Rows<T>, 'scan'>,
  { prefix, after, limit = PAGE_ROWS }: Partial<KeyRange>,
): { page: [key: string, row: T][]; next: string | null } {
  const page = rows.scan({ prefix, after, limit });
  return { page, next: page[limit - 1]?.[0] ?? null };
}

/** Every row under a prefix, in order. It reads `limit` at a time, so a caller that stops early reads little. */
export function* scanAll<T>(rows: Pick<Rows<T>, 'scan'>, prefix = '', limit = PAGE_ROWS): Generator<[string, T]> {
  let after: string | null = null;
  do {
    const { page, next }: ReturnType<typeof scanPage<T>> = scanPage(rows, { prefix, after, limit });
    yield* page;
    after = next;
  } while (after !== null);
}

/** A page of the rows that `keep` accepts. It is short only at the end. */
export function scanWhere<T>(
  rows: Pick<Rows<T>, 'scan'>,
  page: Readonly<{ prefix?: string; after: string | null; limit: number }>,
  keep: (row: T) => boolean,
): [key: string, row: T][] {
  const kept: [string, T][] = [];
  let { after } = page;
  do {
    const scanned: [string, T][] = rows.scan({ ...page, after });
    kept.push(...scanned.filter(([, row]) => keep(row)));
    after = scanned[page.limit - 1]?.[0] ?? null;
  } while (after !== null && kept.length < page.limit);
  return kept.slice(0, page.limit);
}

const SEPARATOR = '\u001f';

/** Joins identifiers into a key. End with '' for the prefix of all keys under some parts. */
export function rowKey(...parts: string[]): string {
  return parts.join(SEPARATOR);
}

export function keyParts(key: string): string[] {
  return key.split(SEPARATOR);
}
