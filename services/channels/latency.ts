import { sum } from '../../domain/sum';
import { type Infer, integer, list, record, time } from '../../runtime/codec/shape';
import type { Ack } from '../../schemas/topics/inbound';
import { HOUR_MS, MAX_LATENCY_MS, MINUTE_MS } from '../../schemas/values';

const SLICE_MS = 5 * MINUTE_MS;
const RECENT_MS = 30 * MINUTE_MS;
/** A quiet channel looks further back for this many acks, so that one lucky push does not remove its buffer. */
const FEWEST_SAMPLES = 50;
const OLDEST_MS = 6 * HOUR_MS;
const BUCKET_RATIO = 1.1;

/** Each step republishes availability, so it must be worth it. A rise protects orders and is never put off. */
const RISE_RATIO = 1.2;
const FALL_RATIO = 0.7;
const SMALLEST_STEP_MS = 1000;
const FALL_AFTER_MS = 10 * MINUTE_MS;

const bucket = record('Bucket', { index: integer, count: integer, slowestMs: integer });

/** Histograms of delays, one for each five minutes in which acks came, oldest first. */
export const latencyWindow = list(record('Slice', { start: time, buckets: list(bucket) }));
export type LatencyWindow = Infer<typeof latencyWindow>;

/** The delay that an ack shows, or null if it says nothing about how fast changes reach the channel. */
export function delayOf(
  ack: Omit<Ack, 'channel' | 'sku'>,
  previous: Pick<Ack, 'version' | 'error'> | undefined,
): number | null {
  if (ack.error !== null) return null;
  // A connector that restarts may push again what the channel already had.
  if (previous?.error === null && previous.version === ack.version) return null;
  const delayMs = ack.appliedAt - ack.causedAt;
  // A connector that does not say is loading if this is the SKU's first version, or an old one that it never acked.
  const initial = ack.initial ?? (ack.version === 1 || (!previous && delayMs > MAX_LATENCY_MS));
  return initial ? null : Math.min(Math.max(delayMs, 0), MAX_LATENCY_MS);
}

export function addDelay(window: LatencyWindow, delayMs: number, at: number): void {
  let slice = window.at(-1);
  if (!slice || at >= slice.start + SLICE_MS) {
    slice = { start: at, buckets: [] };
    window.push(slice);
  }
  const index = Math.floor(Math.log(1 + delayMs / 100) / Math.log(BUCKET_RATIO));
  const found = slice.buckets.find((candidate) => candidate.index === index);
  if (found) {
    found.count++;
    found.slowestMs = Math.max(found.slowestMs, delayMs);
  } else slice.buckets.push({ index, count: 1, slowestMs: delayMs });
}

/** Age is counted from the newest ack, so silence alone never changes the estimate. */
export function recentPart(window: LatencyWindow): LatencyWindow {
  const newest = window.at(-1)?.start ?? 0;
  let samples = 0;
  const dropped = window.findLastIndex((slice) => {
    if (newest - slice.start >= (samples < FEWEST_SAMPLES ? OLDEST_MS : RECENT_MS)) return true;
    samples += samplesIn([slice]);
    return false;
  });
  return window.slice(dropped + 1);
}

export function samplesIn(window: LatencyWindow): number {
  return sum(window, ({ buckets }) => sum(buckets, ({ count }) => count));
}

/** Never below the exact percentile, and at most a tenth above it. Null with no samples. */
export function p99Of(window: LatencyWindow): number | null {
  const buckets = window.flatMap((slice) => slice.buckets).sort((a, b) => b.slowestMs - a.slowestMs);
  let above = Math.floor(samplesIn(window) / 100);
  for (const { count, slowestMs } of buckets) {
    above -= count;
    if (above < 0) return slowestMs;
  }
  return null;
}

export function worthAnnouncing(p99Ms: number, announced: Readonly<{ ms: number; at: number }>, now: number): boolean {
  if (Math.abs(p99Ms - announced.ms) < SMALLEST_STEP_MS) return false;
  if (p99Ms > announced.ms) return p99Ms > announced.ms * RISE_RATIO || p99Ms === MAX_LATENCY_MS;
  return p99Ms < announced.ms * FALL_RATIO && now - announced.at >= FALL_AFTER_MS;
}
