import { flag, type InferFields, integer, time } from '../../runtime/codec/shape';
import { HOUR_MS } from '../../schemas/values';
import type { Setback } from './verdict';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
const FIRST_REFUSAL_DELAY_MS = 5000;

export const retryFields = {
  /** How often in a row this item itself was refused or failed. */
  strikes: integer,
  /** It may be what spoils a whole call, so it travels alone and its failures hold nothing else back. */
  suspect: flag,
  /** It is parked until this time; 0 if it is not parked. */
  notBefore: time,
};
export type Retry = InferFields<typeof retryFields>;

export const NO_RETRY: Retry = { strikes: 0, suspect: false, notBefore: 0 };

export function retryDelayMs(failures: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);
}

/** A refusal usually needs a person to mend the listing, so it is tried far less often than a failure. */
export function park(item: Retry, kind: 'refused' | 'failed', now: number): void {
  item.strikes++;
  const refusalMs = Math.min(FIRST_REFUSAL_DELAY_MS * 2 ** (item.strikes - 1), HOUR_MS);
  item.notBefore = now + (kind === 'refused' ? refusalMs : retryDelayMs(item.strikes));
}

/** Holds back one kind of call while its endpoint is failing. Times are a clock's `elapsed`. */
export class Backoff {
  failures = 0;
  until = 0;

  succeeded(): void {
    this.failures = 0;
  }

  setBack({ retryAfterMs }: Setback, elapsed: number): void {
    // Calls that were in flight together fail together, and count as one.
    if (elapsed >= this.until) this.failures++;
    this.until = Math.max(this.until, elapsed + (retryAfterMs || retryDelayMs(this.failures)));
  }
}
