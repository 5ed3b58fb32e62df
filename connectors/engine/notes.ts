import type { Database, Statement } from 'better-sqlite3';
import { type Clock, expiryTime } from '../../runtime/time/clock';
import type { SavedTable, StoredRow } from '../kit/saved-table';
import type { Memory } from '../marketplace/marketplace';

const NEVER = Number.MAX_SAFE_INTEGER;

/** Small pieces of text that a connector keeps: the engine's under one name, and a marketplace's under another. */
export class Notes implements Memory, SavedTable {
  private readonly unsaved = new Set<string>();
  private readonly select: Statement<[string], Readonly<{ value: string; expiresAt: number }>>;
  private readonly selectFrom: Statement<[{ prefix: string }], [string, string]>;
  private readonly selectExpired: Statement<[number], string>;
  private readonly upsert: Statement<[string, string, number]>;
  private readonly remove: Statement<[string]>;

  constructor(
    db: Database,
    readonly name: string,
    private readonly clock: Clock,
  ) {
    db.exec(`
      CREATE TABLE ${name} (key TEXT PRIMARY KEY, value TEXT, expiresAt INT) WITHOUT ROWID;
      CREATE INDEX ${name}_expiry ON ${name} (expiresAt)`);
    this.select = db.prepare(`SELECT value, expiresAt FROM ${name} WHERE key = ?`);
    const range = `SELECT key, value FROM ${name} WHERE key >= :prefix AND key < :prefix || char(1114111)`;
    this.selectFrom = db.prepare<[{ prefix: string }], [string, string]>(range).raw();
    this.selectExpired = db.prepare<[number], string>(`SELECT key FROM ${name} WHERE expiresAt <= ?`).pluck();
    this.upsert = db.prepare(`REPLACE INTO ${name} VALUES (?, ?, ?)`);
    this.remove = db.prepare(`DELETE FROM ${name} WHERE key = ?`);
  }

  get(key: string): string | null {
    return this.select.get(key)?.value ?? null;
  }

  set(key: string, value: string | null, keepMs?: number): void {
    if (keepMs === undefined && value === this.get(key)) return;
    if (value === null) this.remove.run(key);
    else this.upsert.run(key, value, keepMs === undefined ? NEVER : this.clock.now() + keepMs);
    this.unsaved.add(key);
  }

  entries(prefix: string): [string, string][] {
    return this.selectFrom.all({ prefix });
  }

  takeUnsaved(limit: number): StoredRow[] {
    for (const key of this.selectExpired.all(expiryTime(this.clock))) this.set(key, null);
    return [...this.unsaved].slice(0, limit).map((key) => {
      this.unsaved.delete(key);
      const note = this.select.get(key);
      return [key, note ? Buffer.from(JSON.stringify(note)) : null];
    });
  }

  restore(key: string, bytes: Buffer | null): void {
    if (!bytes) return void this.remove.run(key);
    const { value, expiresAt } = JSON.parse(String(bytes));
    this.upsert.run(key, value, expiresAt);
  }
}
