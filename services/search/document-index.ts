import type { Database, Statement } from 'better-sqlite3';
import { Groups, groupsSql } from './groups';
import { pageOf } from './page';
import { TextIndex, textIndexSql, textOf } from './text-index';

/** How one kind of document is found, filtered and sorted. */
export type DocumentKind<D> = Readonly<{
  table: string;
  identifiers(document: D): (string | null)[];
  facets(document: D): string[];
  time(document: D): string | null;
}>;

/** The journal partition that a row came from, and how often that has had to be read from its start. */
export type Stamp = Readonly<{ partition: number; generation: number }>;

export function documentsSql({ table }: Pick<DocumentKind<never>, 'table'>): string {
  return `
    CREATE TABLE ${table} (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, text TEXT NOT NULL, body TEXT NOT NULL,
      grp INTEGER, time INTEGER, expiresAt INTEGER, partition INTEGER, generation INTEGER);
    CREATE INDEX ${table}_time ON ${table} (grp, time, key);
    CREATE INDEX ${table}_expiry ON ${table} (expiresAt) WHERE expiresAt IS NOT NULL;
    ${textIndexSql(table)}${groupsSql(table)}`;
}

type Stored = Readonly<{ id: number; text: string; body: string; expiresAt: number | null; generation: number }>;

/** Orders, deliveries or lots. Unlike SKUs, they end. */
export class DocumentIndex<D> {
  readonly groups: Groups;
  private readonly text: TextIndex;
  private readonly get: Statement<[string], Stored>;
  private readonly getBody: Statement<[number], string>;
  private readonly replace: Statement<unknown[]>;
  private readonly restamp: Statement<[number, number]>;
  private readonly remove: Statement<[number]>;

  constructor(
    private readonly db: Database,
    private readonly kind: DocumentKind<D>,
  ) {
    const { table } = kind;
    this.groups = new Groups(db, table);
    this.text = new TextIndex(db, table);
    this.get = db.prepare(`SELECT id, text, body, expiresAt, generation FROM ${table} WHERE key = ?`);
    this.getBody = db.prepare<[number], string>(`SELECT body FROM ${table} WHERE id = ?`).pluck();
    this.replace = db.prepare(`REPLACE INTO ${table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`);
    this.restamp = db.prepare(`UPDATE ${table} SET generation = ? WHERE id = ?`);
    this.remove = db.prepare(`DELETE FROM ${table} WHERE id = ?`);
  }

  put(key: string, document: D | null, expiresAt: number | null, { partition, generation }: Stamp): void {
    if (document === null) {
      this.delete(key);
      return;
    }
    const { kind } = this;
    const stored = this.get.get(key);
    const body = JSON.stringify(document);
    if (stored?.body === body && stored.expiresAt === expiresAt) {
      if (stored.generation !== generation) this.restamp.run(generation, stored.id);
      return;
    }
    if (stored) this.groups.leave(kind.facets(JSON.parse(stored.body)));
    const text = textOf(kind.identifiers(document));
    const listed = [this.groups.join(kind.facets(document)), Date.parse(kind.time(document) ?? '') || 0];
    const written = this.replace.run(stored?.id ?? null, key, text, body, ...listed, expiresAt, partition, generation);
    this.text.change(Number(written.lastInsertRowid), stored?.text ?? null, text);
  }

  delete(key: string): void {
    const stored = this.get.get(key);
    if (!stored) return;
    this.groups.leave(this.kind.facets(JSON.parse(stored.body)));
    this.remove.run(stored.id);
    this.text.change(stored.id, stored.text, null);
  }

  expired(now: number): string[] {
    return this.keysWhere('expiresAt <= ?', now);
  }

  /**
   * Those that a whole reading of their partition has not shown, because they ended while it was not being read. It does
   * not show closed rows again, which end by expiring.
   */
  olderThan({ partition, generation }: Stamp, closesRows: boolean): string[] {
    const open = closesRows ? 'AND expiresAt IS NULL' : '';
    return this.keysWhere(`partition = ? AND generation < ? ${open}`, partition, generation);
  }

  *save(): Generator<void> {
    yield* this.text.write();
    this.groups.save();
  }

  find(query: string, limit: number): D[] {
    return this.documents(this.text.find(query, limit));
  }

  /** The newest first. */
  list(
    facets: readonly string[],
    { q, after = null, limit }: Readonly<{ q?: string; after?: string | null; limit: number }>,
  ): { documents: D[]; total: number | null; next: string | null } {
    const { table } = this.kind;
    const { ids: groups, rows } = this.groups.having(facets);
    const { ids, next } = pageOf(this.db, {
      table,
      index: `${table}_time`,
      columns: ['time', 'key'],
      descending: true,
      documents: table,
      text: q ? this.text.filter(q) : null,
      groups,
      after,
      limit,
    });
    return { documents: this.documents(ids), total: q ? null : rows, next };
  }

  private keysWhere(test: string, ...params: number[]): string[] {
    const select = this.db.prepare<number[], string>(`SELECT key FROM ${this.kind.table} WHERE ${test}`);
    return select.pluck().all(...params);
  }

  private documents(ids: readonly number[]): D[] {
    return ids.map((id) => JSON.parse(this.getBody.get(id) ?? 'null'));
  }
}
