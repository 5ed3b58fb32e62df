import { flag, type Infer, optional, record, text, time } from '../../runtime/codec/shape';
import type { ChannelHealth } from '../../schemas/queries/channels';
import { HOUR_MS, MINUTE_MS } from '../../schemas/values';

export const STOPPED_AFTER_MS = 15 * MINUTE_MS;
const FAILING_FOR_MS = 15 * MINUTE_MS;
/** Longer than the hour between retries of a refused row, so that one bad listing raises one alert. */
const FAILURE_EPISODE_MS = 2 * HOUR_MS;

/** Whether a channel is taking its availability. */
export const ackStatus = record('Pulse', {
  lastSuccessAt: optional(time),
  lastFailureAt: optional(time),
  lastError: optional(text),
  /** When a change was published that no successful ack has followed. */
  waitingSince: optional(time),
  stopped: flag,
});
export type AckStatus = Infer<typeof ackStatus>;

export function neverAcked(): AckStatus {
  return { lastSuccessAt: null, lastFailureAt: null, lastError: null, waitingSince: null, stopped: false };
}

export function noteSuccess(channel: AckStatus, at: number): void {
  channel.lastSuccessAt = at;
  channel.waitingSince = null;
  channel.stopped = false;
}

/** True if this failure starts a new episode, which deserves an alert. */
export function noteFailure(channel: AckStatus, error: string, at: number): boolean {
  const first = channel.lastFailureAt === null || at - channel.lastFailureAt >= FAILURE_EPISODE_MS;
  channel.lastFailureAt = at;
  channel.lastError = error;
  return first;
}

/** A channel that never acked cannot stop: its connector may not exist yet, or may not write acks. */
export function noteWaiting(channel: AckStatus, at: number): void {
  if (wasHeard(channel) && !channel.stopped) channel.waitingSince ??= at;
}

export function stopsAt(channel: AckStatus): number | null {
  return channel.waitingSince === null ? null : channel.waitingSince + STOPPED_AFTER_MS;
}

function wasHeard(channel: AckStatus): boolean {
  return channel.lastSuccessAt !== null || channel.lastFailureAt !== null;
}

export function stateOf(channel: AckStatus, now: number): ChannelHealth['state'] {
  if (!wasHeard(channel)) return 'unheard';
  if (channel.stopped) return 'stopped';
  if (channel.lastFailureAt === null) return 'ok';
  const recovered = (channel.lastSuccessAt ?? 0) >= channel.lastFailureAt;
  return recovered && now - channel.lastFailureAt >= FAILING_FOR_MS ? 'ok' : 'failing';
}
