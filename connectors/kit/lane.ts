import type { Backlog } from './backlog';
import type { Backoff, Retry } from './retry';
import type { Setback } from './verdict';

/** One kind of call to the channel. Each backs off alone, so a broken order API does not stop the zeros. */
export interface Lane {
  readonly backlog: Pick<Backlog<Retry>, 'firstRank' | 'wake'>;
  readonly backoff: Backoff;
  /** Claims the rows of the next call. Null if those at the front all had to be parked. */
  take(): Parcel | null;
}

export interface Parcel {
  /** The claim spent some of a daily budget, which must be on record before the channel can count it. */
  readonly saveFirst: boolean;
  send(signal: AbortSignal): Promise<void>;
  /** Releases the rows. The setback is null if `send` resolved. */
  settle(setback: Setback | null): void;
}
