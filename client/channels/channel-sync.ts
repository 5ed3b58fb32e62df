import { z } from 'zod';
import { AIMS } from '../../domain/aims';
import type { Settings } from '../../domain/settings';
import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatOptionalTime } from '../../runtime/wire/time';
import { type ChannelHealth, channelHealthQuery } from '../../schemas/queries/channels';
import { flag, time } from '../../schemas/queries/stock-views';
import { isRunning } from '../running';
import { channelView, listChannels } from './channels';

export const channelSync = channelView.extend({
  state: z
    .enum(['unknown', 'unheard', 'ok', 'slow', 'failing', 'stopped'])
    .describe(
      '`unknown` while the channels service is down, and `unheard` until the first ack. `problems` explains the last three.',
    ),
  paused: flag,
  p99Seconds: z.number().nullable().describe('How long a change takes to reach the channel, at the 99th percentile.'),
  lastAckAt: time.nullable().describe('When it last took a figure.'),
});
export type ChannelSync = z.infer<typeof channelSync>;

/** Each channel, with what its connector says of itself and what its acks show. */
export async function listChannelSync(connection: Connection, settings: Settings): Promise<ChannelSync[]> {
  const [views, healths] = await Promise.all([listChannels(connection, settings), readHealths(connection)]);
  return views.map((view) => {
    const health = healths.find(({ channel }) => channel === view.channel);
    const p99Seconds = health?.p99LatencyMs == null ? null : health.p99LatencyMs / 1000;
    const isSlow = p99Seconds !== null && p99Seconds >= AIMS.syncLatencySeconds;
    const problems = [
      ...(health?.state === 'stopped' ? ['it has stopped taking figures, though changes are waiting'] : []),
      ...(health?.state === 'failing' ? [`it refused a figure: ${health.lastError}`] : []),
      ...view.problems,
    ];
    const slowness = `a change takes up to ${Math.round(p99Seconds ?? 0)} s to reach it (P99), and the aim is under ${AIMS.syncLatencySeconds} s`;
    return {
      ...view,
      state: stateOf(health, problems.length > 0, isSlow),
      paused: settings.channelsByName.get(view.channel)?.paused ?? false,
      p99Seconds,
      lastAckAt: formatOptionalTime(health?.lastSuccessAt ?? null),
      problems: isSlow ? [...problems, slowness] : problems,
    };
  });
}

function stateOf(health: ChannelHealth | undefined, hasProblems: boolean, isSlow: boolean): ChannelSync['state'] {
  if (health?.state === 'stopped') return 'stopped';
  if (hasProblems) return 'failing';
  return isSlow ? 'slow' : (health?.state ?? 'unknown');
}

/** A deployment may do without the channels service, so it is not waited for. */
async function readHealths({ log, queries }: Connection): Promise<ChannelHealth[]> {
  if (!(await isRunning({ log }, channelHealthQuery.service))) return [];
  try {
    return (await queries.askAll(channelHealthQuery, {})).flat();
  } catch (error) {
    if (hasCode(error, 'unavailable')) return [];
    throw error;
  }
}
