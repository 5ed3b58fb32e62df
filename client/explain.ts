import { hasCode } from '../runtime/errors';
import { formatTime } from '../runtime/wire/time';
import { type AckView, lastAckQuery } from '../schemas/queries/channels';
import { type ChannelSteps, type ExplainedPosition, type Explanation, explainQuery } from '../schemas/queries/ledger';
import type { Reader } from './changelog';
import { type Position, toPosition, unknownSku } from './stock';

export type LastAck = Omit<AckView, 'causedAt' | 'appliedAt'> & Readonly<{ causedAt: string; appliedAt: string }>;
export type ExplainedChannel = ChannelSteps & Readonly<{ lastAck: LastAck | null; ackUnavailable: boolean }>;
export type CountedPosition = Omit<ExplainedPosition, keyof Position | 'newestCount'> &
  Position &
  Readonly<{ newestCount: Readonly<{ quantity: number; countedAt: string; discarded: boolean }> | null }>;
export type Explained = Omit<Explanation, 'positions' | 'channels'> &
  Readonly<{ positions: CountedPosition[]; channels: ExplainedChannel[] }>;

/** Each step from the shelf to each channel's figure. Only the acks need the channels service, so it may be down. */
export async function explain({ queries }: Reader, sku: string): Promise<Explained> {
  const explanation = await queries.ask(explainQuery, sku, { sku });
  if (!explanation) throw unknownSku(sku);
  const channels = explanation.channels.map(async (steps): Promise<ExplainedChannel> => {
    try {
      const ack = await queries.ask(lastAckQuery, steps.channel, { channel: steps.channel, sku });
      const lastAck = ack && { ...ack, causedAt: formatTime(ack.causedAt), appliedAt: formatTime(ack.appliedAt) };
      return { ...steps, lastAck, ackUnavailable: false };
    } catch (error) {
      if (!hasCode(error, 'unavailable')) throw error;
      return { ...steps, lastAck: null, ackUnavailable: true };
    }
  });
  const positions = explanation.positions.map(({ newestCount, ...position }) => ({
    ...position,
    ...toPosition(position),
    newestCount: newestCount && { ...newestCount, countedAt: formatTime(newestCount.countedAt) },
  }));
  return { ...explanation, positions, channels: await Promise.all(channels) };
}
