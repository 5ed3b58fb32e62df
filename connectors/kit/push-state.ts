import { codec } from '../../runtime/codec/codec';
import { type Infer, integer, optional, record, text, time } from '../../runtime/codec/shape';
import type { Availability } from '../../schemas/topics/outbound';
import { type QueueSpot, RANKS, type RowKind } from './backlog';
import type { Figure } from './options';
import { NO_RETRY, retryFields } from './retry';

/** What one SKU has been sent on a channel, and what it is still owed. */
export const pushState = record('Listing', {
  /** The newest availability. */
  version: integer,
  available: integer,
  /** The oldest change that the channel has not taken. Its age is how stale the listing is. */
  causedAt: time,
  /** The oldest change since the last push began, which that push does not cover. */
  laterCausedAt: optional(time),
  /** The version that the channel is known to have; 0 from the start of a push until it is taken. */
  takenVersion: integer,
  /** The most that the channel may be showing; null until it has taken a push. */
  shown: optional(integer),
  /** How many pushes the channel may have counted, and on which of its days. */
  spent: integer,
  day: text,
  ...retryFields,
});
export type PushState = Infer<typeof pushState>;

export const pushStates: RowKind<PushState> = { name: 'listing', codec: codec(pushState), spotOf };

const UNSENT = { laterCausedAt: null, takenVersion: 0, shown: null, spent: 0, day: '', ...NO_RETRY };

/** A new version is pushed even if its quantity is the last one pushed, because the channel deducts its own sales. */
export function isCurrent(row: PushState): boolean {
  return row.version === row.takenVersion && row.available === row.shown;
}

function spotOf(row: PushState): QueueSpot | null {
  if (isCurrent(row)) return null;
  const { available, shown, causedAt } = row;
  if (row.strikes > 0 && !row.suspect) return { rank: RANKS.retry, turn: causedAt };
  if (available === 0)
    return { rank: RANKS.zero, turn: shown === null ? Number.MAX_SAFE_INTEGER - causedAt : causedAt };
  // A first load can take days, so it starts with the SKUs that are moving.
  if (shown === null) return { rank: RANKS.firstLoad, turn: -causedAt };
  return { rank: available < shown ? RANKS.fall : RANKS.rise, turn: causedAt };
}

export function withAvailability(
  row: PushState | undefined,
  { version, available, causedAt }: Availability,
): PushState {
  if (!row) return { version, available, causedAt, ...UNSENT };
  const next = { ...row, version, available, laterCausedAt: row.laterCausedAt ?? causedAt };
  if (isCurrent(row) || row.shown === null) next.causedAt = causedAt;
  // The channel may have refused the quantity and not the listing. A suspect costs a whole call, so only a zero frees it.
  if (!row.suspect) next.strikes = 0;
  if (!row.suspect || available === 0) next.notBefore = 0;
  return next;
}

/** The zero that takes a listing off sale is never held back; every other push must leave room for it. */
export function withinBudget(row: PushState, dailyBudget: number | null, day: string): boolean {
  if (dailyBudget === null || (row.available === 0 && row.shown !== 0)) return true;
  return spentOn(row, day) < dailyBudget - 1;
}

export function beginPush(row: PushState, day: string): PushState {
  const shown = row.shown === null ? null : Math.max(row.shown, row.available);
  return { ...row, laterCausedAt: null, takenVersion: 0, shown, spent: spentOn(row, day) + 1, day };
}

export function taken(row: PushState, { version, available }: Figure): PushState {
  return { ...row, causedAt: row.laterCausedAt ?? row.causedAt, takenVersion: version, shown: available, ...NO_RETRY };
}

/** For a push that the channel certainly did not count. */
export function refunded(row: PushState): PushState {
  return { ...row, spent: row.spent - 1 };
}

function spentOn(row: PushState, day: string): number {
  return row.day === day ? row.spent : 0;
}
