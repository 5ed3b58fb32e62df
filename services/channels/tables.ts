import { type Infer, integer, optional, record, text, time } from '../../runtime/codec/shape';
import { table } from '../../runtime/table';
import { ackStatus, stopsAt } from './health';
import { latencyWindow } from './latency';

const channel = record('Channel', {
  pulse: ackStatus,
  window: latencyWindow,
  /** The latency that the ledger was last told. */
  announced: record('Announced', { ms: integer, at: time }),
});
export type ChannelRow = Infer<typeof channel>;

export const channelTable = table('channel', channel, { dueAt: (row) => stopsAt(row.pulse) });

/** Keyed by channel and SKU. */
export const lastAckTable = table(
  'last_ack',
  record('LastAck', { version: integer, causedAt: time, appliedAt: time, error: optional(text) }),
);
