import { identifier, integer, optional, text, time } from '../../runtime/shape';
import { incrementKind } from '../inbound';

const position = { sku: identifier, warehouse: identifier, channel: optional(identifier) };

export const stockMessages = {
  count: { ...position, quantity: optional(integer), countedAt: time, snapshotId: optional(identifier) },
  increment: {
    ...position,
    eventId: identifier,
    delta: integer,
    occurredAt: time,
    kind: optional(incrementKind),
    reason: optional(text),
  },
  /** A channel's measured P99 sync latency, broadcast when it changes enough to matter. */
  channelLatency: { channel: identifier, latencyMs: integer },
};
