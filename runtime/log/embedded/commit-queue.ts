import { messageOf, StocklineError } from '../../errors';
import type { Clock } from '../../time/clock';
import type { Database } from './database';

type Pending = Readonly<{ change(): unknown; finish(failure: unknown): void }>;

/** Commits all the changes of one turn of the event loop together, because the wait for the disk is the main cost. */
export class CommitQueue {
  private pending: Pending[] = [];
  private readonly transact: (changes: readonly Pending[]) => unknown[];

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.transact = database.transaction((changes: readonly Pending[]) => changes.map(attempt)).immediate;
  }

  /** A change may refuse itself with a `StocklineError`, but only before it has written anything. */
  commit<T>(change: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      let result: T;
      this.pending.push({
        change: () => (result = change()),
        finish: (failure) => (failure ? reject(failure) : resolve(result)),
      });
      if (this.database.memory) this.flush();
      else if (this.pending.length === 1) this.clock.schedule(this.flush, 0, 'work');
    });
  }

  readonly flush = (): void => {
    const changes = this.pending;
    if (changes.length === 0) return;
    this.pending = [];
    try {
      const refusals = this.transact(changes);
      for (const [index, { finish }] of changes.entries()) finish(refusals[index]);
    } catch (cause) {
      const message = `cannot write to the embedded log ${this.database.name}: ${messageOf(cause)}`;
      for (const { finish } of changes) finish(new StocklineError('unavailable', message, { cause }));
    }
  };
}

function attempt({ change }: Pending): StocklineError | null {
  try {
    change();
    return null;
  } catch (error) {
    if (error instanceof StocklineError) return error;
    throw error;
  }
}
