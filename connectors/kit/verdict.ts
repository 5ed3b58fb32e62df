import { messageOf } from '../../runtime/errors';
import { DAY_MS } from '../../schemas/values';

const MAX_REASON_LENGTH = 500;

/** The channel did nothing, and wants fewer requests. Every call waits. */
export class Throttled extends Error {
  override readonly name = 'Throttled';

  /** Takes seconds, or a `Retry-After` header as it came. With neither, the kit backs off by itself. */
  constructor(readonly retryAfter: string | number | null = null) {
    super('the channel asked for fewer requests');
  }
}

/** The channel did nothing, because of something in the request. The kit splits a batch to find the row. */
export class Refused extends Error {
  override readonly name = 'Refused';
}

/** Throws what an HTTP answer means to the kit, unless it is a success. */
export async function checkResponse(response: Response): Promise<void> {
  if (response.ok) return;
  const { status } = response;
  const retryAfter = response.headers.get('retry-after');
  await response.body?.cancel();
  if (status === 429 || (status === 503 && retryAfter !== null)) throw new Throttled(retryAfter);
  throw [400, 409, 413, 422].includes(status) ? new Refused(`HTTP ${status}`) : new Error(`HTTP ${status}`);
}

/** How a call ended, if not well. After `failed`, nobody knows whether the channel acted. */
export type Setback = Readonly<{ kind: 'throttled' | 'refused' | 'failed'; reason: string; retryAfterMs: number }>;

export function setbackOf(error: unknown, now: number): Setback {
  // A failed fetch says only "fetch failed", and keeps the reason in its cause.
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
  const reason = reasonOf(messageOf(error) + cause);
  if (error instanceof Throttled) return { kind: 'throttled', reason, retryAfterMs: waitOf(error.retryAfter, now) };
  return { kind: error instanceof Refused ? 'refused' : 'failed', reason, retryAfterMs: 0 };
}

/** Never empty, because an ack with an empty error is a success. */
export function reasonOf(text: unknown): string {
  return String(text || 'no reason given').slice(0, MAX_REASON_LENGTH);
}

function waitOf(retryAfter: string | number | null, now: number): number {
  const seconds = Number(retryAfter);
  const ms = Number.isNaN(seconds) ? Date.parse(String(retryAfter)) - now : seconds * 1000;
  return ms > 0 ? Math.min(ms, DAY_MS) : 0;
}
