import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { StocklineError } from '../../errors';
import { type Database, Sqlite } from '../../sqlite';

/** Long enough to outlast another process's `isHeld`, which takes the lock for an instant. */
const ACQUIRE_MS = 500;

/**
 * Keeps each group in one process. A lock is an open transaction on an empty database beside the log, so the operating
 * system lets it go when its holder dies.
 */
export class GroupLocks {
  private readonly held = new Map<string, Database>();
  private readonly directory: string;

  constructor(private readonly logFile: string) {
    this.directory = `${logFile}-locks`;
    mkdirSync(this.directory, { recursive: true });
  }

  acquire(group: string): void {
    const lock = this.attempt(group, 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE', ACQUIRE_MS);
    if (!lock) {
      throw new StocklineError(
        'misconfigured',
        `another process is already running ${group} on ${this.logFile}; stop it, or set STOCKLINE_DATA_DIR to ` +
          'another directory. To share the work between processes, set KAFKA_BOOTSTRAP_SERVERS',
      );
    }
    this.held.set(group, lock);
  }

  /** By any process, this one included. */
  isHeld(group: string): boolean {
    return this.held.has(group) || !this.attempt(group, 'PRAGMA schema_version', 0)?.close();
  }

  releaseAll(): void {
    for (const lock of this.held.values()) lock.close();
    this.held.clear();
  }

  /** Null if the lock is in the way. */
  private attempt(group: string, sql: string, timeout: number): Database | null {
    const database = new Sqlite(join(this.directory, encodeURIComponent(group)), { timeout });
    try {
      return database.exec(sql);
    } catch (error) {
      database.close();
      if ((error as { code?: string }).code === 'SQLITE_BUSY') return null;
      throw error;
    }
  }
}
