import { hasCode } from '../../runtime/errors';
import { groupOf } from '../../runtime/topic';
import { formatTime } from '../../runtime/wire/time';
import { type AckView, lastAckQuery } from '../../schemas/queries/channels';
import {
  type ChannelSteps,
  type ExplainedPosition,
  type Explanation,
  explainQuery,
} from '../../schemas/queries/ledger';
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
export async function explain({ log, queries }: Reader, sku: string): Promise<Explained> {
  const explanation = await queries.ask(explainQuery, sku, { sku });
  if (!explanation) throw unknownSku(sku);
  // A question for a service that is not running would wait in case it is only restarting.
  const running = (await log.members(groupOf(lastAckQuery.service))).length > 0;
  const channels = explanation.channels.map(async (steps): Promise<ExplainedChannel> => {
    const unknown = { ...steps, lastAck: null, ackUnavailable: true };
    if (!running) return unknown;
    try {
      const ack = await queries.ask(lastAckQuery, steps.channel, { channel: steps.channel, sku });
      const lastAck = ack && { ...ack, causedAt: formatTime(ack.causedAt), appliedAt: formatTime(ack.appliedAt) };
      return { ...steps, lastAck, ackUnavailable: false };
    } catch (error) {
      if (!hasCode(error, 'unavailable')) throw error;
      return unknown;
    }
  });
  const positions = explanation.positions.map(({ newestCount, ...position }) => ({
    ...position,
    ...toPosition(position),
    newestCount: newestCount && { ...newestCount, countedAt: formatTime(newestCount.countedAt) },
  }));
  return { ...explanation, positions, channels: await Promise.all(channels) };
}
