import { type Context, raise } from '../../domain/service';
import { partitionFor } from '../../runtime/log/partitioner';
import { answer } from '../../runtime/query';
import { type Handlers, timer } from '../../runtime/service';
import { rowKey } from '../../runtime/table';
import { type ChannelsMessage, channelsInbox } from '../../schemas/messages/channels';
import { ledgerLive } from '../../schemas/messages/ledger';
import { type ChannelHealth, channelHealthQuery, lastAckQuery } from '../../schemas/queries/channels';
import { channelAcks } from '../../schemas/topics/inbound';
import { MINUTE_MS } from '../../schemas/values';
import { neverAcked, noteFailure, noteSuccess, noteWaiting, STOPPED_AFTER_MS, stateOf } from './health';
import { addDelay, delayOf, p99Of, recentPart, samplesIn, worthAnnouncing } from './latency';
import { channelStale, syncLatency } from './metrics';
import { type ChannelRow, channelTable, lastAckTable } from './tables';

const MAX_ERROR_LENGTH = 500;

/** Follows the acks of the channels that one partition owns. */
export function openMonitor(context: Context): Handlers<ChannelsMessage> {
  const channels = context.rows(channelTable);
  const lastAcks = context.rows(lastAckTable);
  const measured = new Map<string, ChannelRow>();

  function onAck(ack: ChannelsMessage & { type: 'ack' }): void {
    const { channel, sku, version, causedAt, appliedAt } = ack;
    const known = channels.get(channel);
    // A channel that was removed still acks its zeros, and that is no error.
    if (!known && !context.settings.channelsByName.has(channel)) {
      context.refuse(`channel: "${channel}" is not in the settings`);
      return;
    }
    const row = known ?? newChannel();
    const key = rowKey(channel, sku);
    const previous = lastAcks.get(key);
    const error = ack.error?.slice(0, MAX_ERROR_LENGTH) ?? null;
    lastAcks.put(key, { version, causedAt, appliedAt, error });
    if (error === null) noteSuccess(row.pulse, context.loggedAt);
    else if (noteFailure(row.pulse, error, context.loggedAt)) {
      raise(context, 'channel_stale', `${channel} did not take the availability of ${sku}: ${error}`, { channel, sku });
    }
    const delayMs = delayOf(ack, previous);
    if (delayMs !== null) {
      addDelay(row.window, delayMs, context.loggedAt);
      measured.set(channel, row);
    }
    channels.put(channel, row);
  }

  function onPublished({ channel, sku, version }: ChannelsMessage & { type: 'published' }): void {
    const row = channels.get(channel) ?? newChannel();
    // The ack can overtake this message.
    const acked = lastAcks.get(rowKey(channel, sku));
    if (acked?.error === null && acked.version >= version) return;
    noteWaiting(row.pulse, context.now);
    channels.put(channel, row);
  }

  function announce(channel: string, row: ChannelRow): void {
    row.window = recentPart(row.window);
    const latencyMs = p99Of(row.window) ?? 0;
    if (!worthAnnouncing(latencyMs, row.announced, context.now)) return;
    row.announced = { ms: latencyMs, at: context.now };
    context.broadcast(ledgerLive, { type: 'channelLatency', channel, latencyMs });
  }

  function onStopped(channel: string, row: ChannelRow): void {
    const wanted = context.settings.channelsByName.has(channel);
    channels.put(channel, { ...row, pulse: { ...row.pulse, stopped: wanted, waitingSince: null } });
    if (!wanted) return;
    const message = `${channel} has taken no availability for ${STOPPED_AFTER_MS / MINUTE_MS} minutes, though changes are waiting`;
    raise(context, 'channel_stale', message, { channel });
  }

  function health(): ChannelHealth[] {
    return context.settings.channels
      .filter(({ name }) => partitionFor(name, context.partitions) === context.partition)
      .map(({ name }) => healthOf(name, channels.get(name) ?? newChannel(), context.now));
  }

  return {
    handle: (message) => (message.type === 'ack' ? onAck(message) : onPublished(message)),
    finish(): void {
      for (const [channel, row] of measured) announce(channel, row);
      measured.clear();
    },
    timers: [timer({ table: channelTable, after: [[channelAcks], [channelsInbox]], fire: onStopped })],
    answers: [
      answer(lastAckQuery, ({ channel, sku }) => lastAcks.get(rowKey(channel, sku)) ?? null),
      answer(channelHealthQuery, health),
    ],
    measure(): void {
      for (const { channel, state, p99LatencyMs } of health()) {
        if (p99LatencyMs !== null) syncLatency.set({ channel }, p99LatencyMs / 1000);
        channelStale.set({ channel }, Number(state === 'stopped' || state === 'failing'));
      }
    },
  };
}

function newChannel(): ChannelRow {
  return { pulse: neverAcked(), window: [], announced: { ms: 0, at: 0 } };
}

function healthOf(channel: string, { pulse: acks, window, announced }: ChannelRow, now: number): ChannelHealth {
  return {
    channel,
    state: stateOf(acks, now),
    p99LatencyMs: p99Of(window),
    bufferLatencyMs: announced.ms,
    samples: samplesIn(window),
    lastSuccessAt: acks.lastSuccessAt,
    lastFailureAt: acks.lastFailureAt,
    lastError: acks.lastError,
  };
}
