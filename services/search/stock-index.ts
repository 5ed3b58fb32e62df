import type { Database, Statement } from 'better-sqlite3';
import type { IndexedStock } from '../../domain/indexed';
import type { ListedStock, StockFilter, StockList } from '../../schemas/queries/search';
import { STOCK_SORTS, STOCK_STATES } from '../../schemas/queries/stock-filters';
import { Groups, groupsSql } from './groups';
import { pageOf } from './page';
import { facetsFor, IN_WAREHOUSE, listedStock, rowsOf, type StockRow } from './stock-rows';
import { TextIndex, textIndexSql, textOf } from './text-index';

const sortColumns = (sort: string): string[] => [...new Set([sort, 'sku'])];

/** A SKU has no body while only the catalogue has it, or once it has been removed. */
export const STOCK_SQL = `
  CREATE TABLE skus (id INTEGER PRIMARY KEY, sku TEXT NOT NULL UNIQUE, text TEXT NOT NULL, name TEXT, body TEXT);
  CREATE TABLE levels (id INTEGER, place TEXT, grp INTEGER, sku TEXT, onHand INTEGER, reserved INTEGER, free INTEGER,
    PRIMARY KEY (id, place)) WITHOUT ROWID;
  ${STOCK_SORTS.map((sort) => `CREATE INDEX levels_${sort} ON levels (grp, ${sortColumns(sort)});`).join('')}
  ${textIndexSql('skus')}${groupsSql('levels')}`;

type Stored = Readonly<{ id: number; sku: string; text: string; name: string | null; body: string | null }>;

/** Every SKU's name and figures. */
export class StockIndex {
  private readonly text: TextIndex;
  private readonly groups: Groups;
  private readonly get: Statement<[string], Stored>;
  private readonly getById: Statement<[number], Stored>;
  private readonly insert: Statement<[string, string, string | null, string | null]>;
  private readonly setName: Statement<[string, string | null, number]>;
  private readonly setBody: Statement<[string | null, number]>;
  private readonly putLevel: Statement<[number, string, number, string, number, number, number]>;
  private readonly deleteLevel: Statement<[number, string]>;

  constructor(private readonly db: Database) {
    this.text = new TextIndex(db, 'skus');
    this.groups = new Groups(db, 'levels');
    this.get = db.prepare('SELECT * FROM skus WHERE sku = ?');
    this.getById = db.prepare('SELECT * FROM skus WHERE id = ?');
    this.insert = db.prepare('INSERT OR FAIL INTO skus VALUES (NULL, ?, ?, ?, ?)');
    this.setName = db.prepare('UPDATE OR FAIL skus SET text = ?, name = ? WHERE id = ?');
    this.setBody = db.prepare('UPDATE OR FAIL skus SET body = ? WHERE id = ?');
    this.putLevel = db.prepare('REPLACE INTO levels VALUES (?, ?, ?, ?, ?, ?, ?)');
    this.deleteLevel = db.prepare('DELETE FROM levels WHERE id = ? AND place = ?');
  }

  putName(sku: string, name: string | null): void {
    const stored = this.get.get(sku);
    if ((stored?.name ?? null) === name) return;
    if (stored) {
      const text = textOf([sku], name);
      this.setName.run(text, name, stored.id);
      this.text.change(stored.id, stored.text, text);
    } else this.add(sku, name, null);
  }

  putStock(sku: string, stock: IndexedStock | null): void {
    const stored = this.get.get(sku);
    const body = stock && JSON.stringify(stock);
    if ((stored?.body ?? null) === body) return;
    const id = stored?.id ?? this.add(sku, null, body);
    if (stored) this.setBody.run(body, id);
    const before = stored?.body ? rowsOf(JSON.parse(stored.body)) : [];
    const after = stock ? rowsOf(stock) : [];
    for (const { place, facets } of before) {
      this.groups.leave(facets);
      if (!after.some((row) => row.place === place)) this.deleteLevel.run(id, place);
    }
    for (const row of after) {
      const group = this.groups.join(row.facets);
      if (before.some((old) => isSame(old, row))) continue;
      this.putLevel.run(id, row.place, group, sku, row.onHand, row.reserved, row.free);
    }
  }

  *save(): Generator<void> {
    yield* this.text.write();
    this.groups.save();
  }

  find(query: string, limit: number, channels: readonly string[]): ListedStock[] {
    return this.listed(this.text.find(query, limit), channels);
  }

  list(filter: StockFilter, limit: number, channels: readonly string[]): Omit<StockList, 'behind'> {
    const { q, only, sort = 'sku', after = null } = filter;
    const { ids: groups, rows } = this.groups.having(facetsFor(filter, only));
    const { ids, next } = pageOf(this.db, {
      table: 'levels',
      index: `levels_${sort}`,
      columns: sortColumns(sort),
      descending: filter.order === 'descending',
      documents: 'skus',
      text: q ? this.text.filter(q) : null,
      groups,
      after,
      limit,
    });
    const counts = STOCK_STATES.map((state) => [state, this.groups.having(facetsFor(filter, state)).rows]);
    return {
      stock: this.listed(ids, channels, filter),
      counts: Object.fromEntries(counts),
      warehouses: this.groups.namesAfter(IN_WAREHOUSE),
      channels,
      total: q ? null : rows,
      next,
    };
  }

  private add(sku: string, name: string | null, body: string | null): number {
    const text = textOf([sku], name);
    const id = Number(this.insert.run(sku, text, name, body).lastInsertRowid);
    this.text.change(id, null, text);
    return id;
  }

  private listed(ids: readonly number[], channels: readonly string[], filter?: StockFilter): ListedStock[] {
    return ids.flatMap((id) => {
      const stored = this.getById.get(id);
      return stored?.body ? listedStock({ ...stored, stock: JSON.parse(stored.body) }, channels, filter) : [];
    });
  }
}

function isSame(a: StockRow, b: StockRow): boolean {
  const sameFigures = a.onHand === b.onHand && a.reserved === b.reserved && a.free === b.free;
  return a.place === b.place && sameFigures && a.facets.join('\n') === b.facets.join('\n');
}
