import Sqlite from 'better-sqlite3';
import { StocklineError } from '../../errors';

/** Long enough to outlast another process's `isHeld`, which takes the lock for an instant. */
const ACQUIRE_MS = 500;

/**
 * Lets one process run the services on a log. It is an open transaction on an empty database beside the log, so the
 * operating system lets it go when its holder dies.
 */
export class RunLock {
  private held: Sqlite.Database | null = null;

  constructor(private readonly logFile: string) {}

  acquire(): void {
    this.held ??= this.attempt('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE', ACQUIRE_MS);
    if (this.held) return;
    throw new StocklineError(
      'misconfigured',
      `another Stockline process is already running on ${this.logFile}; stop it, or set STOCKLINE_DATA_DIR to ` +
        'another directory. To run several processes together, set KAFKA_BOOTSTRAP_SERVERS',
    );
  }

  /** By any process, this one included. */
  isHeld(): boolean {
    return this.held !== null || !this.attempt('PRAGMA schema_version', 0)?.close();
  }

  release(): void {
    this.held?.close();
    this.held = null;
  }

  /** Null if the lock is in the way. */
  private attempt(sql: string, timeout: number): Sqlite.Database | null {
    const database = new Sqlite(`${this.logFile}.lock`, { timeout });
    try {
      return database.exec(sql);
    } catch (error) {
      database.close();
      if ((error as { code?: string }).code === 'SQLITE_BUSY') return null;
      throw error;
    }
  }
}
