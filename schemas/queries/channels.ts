import { query } from '../../runtime/query';

export type AckView = Readonly<{
  version: number;
  causedAt: number;
  appliedAt: number;
  /** Why the channel did not take this version; null if it did. */
  error: string | null;
}>;

export type ChannelHealth = Readonly<{
  channel: string;
  /** `unheard` has never acked, `stopped` is not taking the figures that it is sent, and `failing` reports errors. */
  state: 'unheard' | 'ok' | 'failing' | 'stopped';
  /** Null until an ack that is not part of an initial load has come. */
  p99LatencyMs: number | null;
  /** The latency that the ledger sizes buffers from. It follows the P99 in steps. */
  bufferLatencyMs: number;
  /** How many acks the P99 rests on. */
  samples: number;
  lastSuccessAt: number | null;
  lastFailureAt: number | null;
  lastError: string | null;
}>;

/** Its key is the channel's name. */
export const lastAckQuery = query<{ channel: string; sku: string }, AckView | null>('channels', 'last-ack');
/** The channels of the settings that one partition owns. Ask all partitions to get each channel once. */
export const channelHealthQuery = query<Record<string, never>, ChannelHealth[]>('channels', 'health');
