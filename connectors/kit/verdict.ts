import { messageOf } from '../../runtime/errors';
import { DAY_MS } from '../../schemas/values';

const MAX_REASON_LENGTH = 500;
const MAX_ERROR_BYTES = 2 ** 20;

/** The channel did nothing, and wants fewer requests. Every call waits. */
export class Throttled extends Error {
  override readonly name = 'Throttled';

  /** Takes seconds, or a `Retry-After` header as it came. With neither, the kit backs off by itself. */
  constructor(
    readonly retryAfter: string | number | null = null,
    message = 'the channel asked for fewer requests',
  ) {
    super(message);
  }
}

/** The channel did nothing, because of something in the request. The kit splits a batch to find the row. */
export class Refused extends Error {
  override readonly name = 'Refused';
}

/** An HTTP error after which nobody knows whether the channel acted. */
export class Failed extends Error {
  override readonly name = 'Failed';

  constructor(
    message: string,
    readonly status: number,
    readonly retryAfter: string | null,
  ) {
    super(message);
  }
}

/** Throws what an HTTP answer means to the kit, with the channel's own words, unless it is a success. */
export async function checkResponse(response: Response): Promise<void> {
  if (response.ok) return;
  const body = await bodyOf(response, MAX_ERROR_BYTES).catch(() => '');
  throw errorOfStatus(response.status, response.headers.get('retry-after'), String(body));
}

export function errorOfStatus(status: number, retryAfter: string | null, text: string): Error {
  const words = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const message = reasonOf(words ? `HTTP ${status}: ${words}` : `HTTP ${status}`);
  if (status === 429 || (status === 503 && retryAfter !== null)) return new Throttled(retryAfter, message);
  return [400, 409, 413, 422].includes(status) ? new Refused(message) : new Failed(message, status, retryAfter);
}

export async function bodyOf(response: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`the answer is longer than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** How a call ended, if not well. After `failed`, nobody knows whether the channel acted. */
export type Setback = Readonly<{ kind: 'throttled' | 'refused' | 'failed'; reason: string; retryAfterMs: number }>;

export function setbackOf(error: unknown, now: number): Setback {
  const reason = reasonOf(describe(error));
  if (error instanceof Throttled) return { kind: 'throttled', reason, retryAfterMs: waitOf(error.retryAfter, now) };
  if (error instanceof Refused) return { kind: 'refused', reason, retryAfterMs: 0 };
  return { kind: 'failed', reason, retryAfterMs: error instanceof Failed ? waitOf(error.retryAfter, now) : 0 };
}

/** A failed fetch says only "fetch failed", and keeps the reason in its cause. */
export function describe(error: unknown): string {
  return messageOf(error) + (error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '');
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
