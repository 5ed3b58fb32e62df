import type { Connection } from '../../runtime/service';
import type { AvailabilityQueue } from './availability-queue';
import type { Plan } from './options';
import type { Reports } from './reports';
import type { SavedTable } from './saved-table';
import type { ConnectorState } from './state';

/** What makes a session's calls. A marketplace's driver also has rows and loops of its own, which share the session. */
export interface Driver {
  readonly plan: Plan;
  readonly tables: readonly SavedTable[];
  /** Returns its loops, which run until the signal aborts. */
  start(session: DriverSession): Promise<void>[];
}

/** Called at the start of each session, before the state is restored. */
export type OpenDriver = (connection: Connection, state: ConnectorState) => Driver;

export type DriverSession = Readonly<{
  pushes: Pick<AvailabilityQueue, 'pushAgain' | 'skip' | 'isBacklogged'>;
  reports: Pick<Reports, 'alert'>;
  signal: AbortSignal;
  /** Says that there may be something to send or to save. */
  wake(): void;
  save(): Promise<void>;
  /** Waits until all availability that has been published has been received. */
  catchUp(): Promise<void>;
}>;
