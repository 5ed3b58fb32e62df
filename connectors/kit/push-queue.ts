import type { Backlog } from './backlog';
import type { Backoff, Retry } from './retry';
import type { Setback } from './verdict';

/** One kind of call to the channel. Each backs off alone, so a broken order API does not stop the zeros. */
export interface PushQueue {
  readonly backlog: Pick<Backlog<Retry>, 'firstRank' | 'wake'>;
  readonly backoff: Backoff;
  /** Marks the rows of the next call as in flight. Null if those at the front all had to be parked. */
  take(): PreparedCall | null;
}

export interface PreparedCall {
  /** The call spends some of a daily budget, which must be on record before the channel can count it. */
  readonly saveFirst: boolean;
  send(signal: AbortSignal): Promise<void>;
  /** Releases the rows. The setback is null if `send` resolved. */
  complete(setback: Setback | null): void;
}
