import { placeKey } from '../../domain/levels';
import { hasCode } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import { lastAckQuery } from '../../schemas/queries/channels';
import { type ChannelSteps, type Explanation, explainQuery } from '../../schemas/queries/ledger';
import type { Explained } from '../../schemas/queries/stock-views';
import { isRunning } from '../running';
import type { Reader } from './changelog';
import { toPosition, unknownSku } from './stock';

type Steps = Explained['channels'][number];

/** Each step from the shelf to each channel's figure. Only the acks need the channels service, so it may be down. */
export async function explain({ log, queries }: Reader, sku: string): Promise<Explained> {
  const explanation = await queries.ask(explainQuery, sku, { sku });
  if (!explanation) throw unknownSku(sku);
  const running = await isRunning({ log }, lastAckQuery.service);
  const channels = explanation.channels.map(async (own): Promise<Steps> => {
    const steps = { ...own, notServing: notServing(explanation, own) };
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

function notServing({ positions }: Explanation, steps: ChannelSteps): Steps['notServing'] {
  const serving = new Set(steps.positions.map(placeKey));
  return positions
    .filter((position) => position.onHand > 0 && !serving.has(placeKey(position)))
    .map(({ warehouse, channel, onHand, sellable }) => {
      const why = channel !== null && channel !== steps.channel ? 'set_aside' : 'other_warehouse';
      return { warehouse, channel, onHand, why: sellable ? why : 'not_sellable' };
    });
}
