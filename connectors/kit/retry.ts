import { createHash } from 'node:crypto';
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

/** `at` is any reading of the clock. */
export function retryDelayMs(failures: number, at: number): number {
  return withJitter(Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS), at);
}

/**
 * Takes up to a quarter off a delay, so that connectors that failed together do not return together. The chance comes
 * from the time, which keeps a run on a virtual clock repeatable.
 */
function withJitter(ms: number, at: number): number {
  const chance = createHash('sha256').update(String(at)).digest().readUInt16BE() / 2 ** 16;
  return Math.round(ms * (1 - chance / 4));
}

/** A refusal usually needs a person to mend the listing, so it is tried far less often than a failure. */
export function park(item: Retry, { kind, retryAfterMs }: Omit<Setback, 'reason'>, now: number): void {
  item.strikes++;
  const refusalMs = Math.min(FIRST_REFUSAL_DELAY_MS * 2 ** (item.strikes - 1), HOUR_MS);
  item.notBefore =
    now + (kind === 'refused' ? withJitter(refusalMs, now) : retryAfterMs || retryDelayMs(item.strikes, now));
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
    this.until = Math.max(this.until, elapsed + (retryAfterMs || retryDelayMs(this.failures, elapsed)));
  }
}
