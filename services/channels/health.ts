import { flag, type Infer, optional, record, text, time } from '../../runtime/codec/shape';
import type { ChannelHealth } from '../../schemas/queries/channels';
import { HOUR_MS, MINUTE_MS } from '../../schemas/values';

export const STOPPED_AFTER_MS = 15 * MINUTE_MS;
const FAILING_FOR_MS = 15 * MINUTE_MS;
/** Longer than the hour between retries of a refused row, so that one bad listing raises one alert. */
const FAILURE_EPISODE_MS = 2 * HOUR_MS;

/** Whether a channel is taking its figures. */
export const pulse = record('Pulse', {
  lastSuccessAt: optional(time),
  lastFailureAt: optional(time),
  lastError: optional(text),
  /** When a figure was published that no successful ack has followed. */
  waitingSince: optional(time),
  stopped: flag,
});
export type Pulse = Infer<typeof pulse>;

export function noPulse(): Pulse {
  return { lastSuccessAt: null, lastFailureAt: null, lastError: null, waitingSince: null, stopped: false };
}

export function noteSuccess(channel: Pulse, at: number): void {
  channel.lastSuccessAt = at;
  channel.waitingSince = null;
  channel.stopped = false;
}

/** True if this failure starts a new episode, which deserves an alert. */
export function noteFailure(channel: Pulse, error: string, at: number): boolean {
  const first = channel.lastFailureAt === null || at - channel.lastFailureAt >= FAILURE_EPISODE_MS;
  channel.lastFailureAt = at;
  channel.lastError = error;
  return first;
}

/** A channel that never acked cannot stop: its connector may not exist yet, or may not write acks. */
export function noteWaiting(channel: Pulse, at: number): void {
  if (wasHeard(channel) && !channel.stopped) channel.waitingSince ??= at;
}

export function stopsAt(channel: Pulse): number | null {
  return channel.waitingSince === null ? null : channel.waitingSince + STOPPED_AFTER_MS;
}

function wasHeard(channel: Pulse): boolean {
  return channel.lastSuccessAt !== null || channel.lastFailureAt !== null;
}

export function stateOf(channel: Pulse, now: number): ChannelHealth['state'] {
  if (!wasHeard(channel)) return 'unheard';
  if (channel.stopped) return 'stopped';
  if (channel.lastFailureAt === null) return 'ok';
  const recovered = (channel.lastSuccessAt ?? 0) >= channel.lastFailureAt;
  return recovered && now - channel.lastFailureAt >= FAILING_FOR_MS ? 'ok' : 'failing';
}
