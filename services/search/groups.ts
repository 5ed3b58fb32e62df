import type { Database } from 'better-sqlite3';
import { sum } from '../../domain/sum';

export function groupsSql(table: string): string {
  return `CREATE TABLE ${table}_groups (id INTEGER PRIMARY KEY, facets TEXT NOT NULL, rows INTEGER NOT NULL);`;
}

type Group = { readonly id: number; readonly facets: ReadonlySet<string>; rows: number };

/** No identifier has a control character. */
const SEPARATOR = '\n';

/**
 * Rows that pass the same filters form a group, and each index of a list starts with the group. A page is then a seek
 * in each group that fits, however rare the filter is and however it goes with the sort. Totals need no rows at all.
 */
export class Groups {
  private readonly byFacets = new Map<string, Group>();
  private readonly byId = new Map<number, Group>();
  private readonly changed = new Set<Group>();
  private lastId = 0;

  constructor(
    private readonly db: Database,
    private readonly table: string,
  ) {
    const stored = db.prepare<[], [number, string, number]>(`SELECT * FROM ${table}_groups ORDER BY id`).raw();
    for (const [id, facets, rows] of stored.all()) this.create(id, facets).rows = rows;
  }

  /** Counts a row in the group with these facets, and returns the group's id. */
  join(facets: readonly string[]): number {
    const key = facets.join(SEPARATOR);
    const group = this.byFacets.get(key) ?? this.create(this.lastId + 1, key);
    group.rows++;
    this.changed.add(group);
    return group.id;
  }

  leave(facets: readonly string[]): void {
    const group = this.byFacets.get(facets.join(SEPARATOR));
    if (!group) return;
    group.rows--;
    this.changed.add(group);
  }

  having(facets: readonly string[]): Readonly<{ ids: number[]; rows: number }> {
    const groups = [...this.byId.values()].filter((group) => facets.every((facet) => group.facets.has(facet)));
    return { ids: groups.map(({ id }) => id), rows: sum(groups, ({ rows }) => rows) };
  }

  /** What follows the prefix in the facets that start with it. */
  namesAfter(prefix: string): string[] {
    const names = new Set<string>();
    for (const { facets } of this.byId.values()) {
      for (const facet of facets) if (facet.startsWith(prefix)) names.add(facet.slice(prefix.length));
    }
    return [...names].sort();
  }

  save(): void {
    const put = this.db.prepare(`REPLACE INTO ${this.table}_groups VALUES (?, ?, ?)`);
    for (const { id, facets, rows } of this.changed) {
      const key = [...facets].join(SEPARATOR);
      put.run(id, key, rows);
      if (rows > 0) continue;
      this.byId.delete(id);
      this.byFacets.delete(key);
    }
    if (this.changed.size > 0) this.db.exec(`DELETE FROM ${this.table}_groups WHERE rows = 0`);
    this.changed.clear();
  }

  private create(id: number, key: string): Group {
    const group = { id, facets: new Set(key.split(SEPARATOR)), rows: 0 };
    this.byFacets.set(key, group);
    this.byId.set(id, group);
    this.lastId = id;
    return group;
  }
}
