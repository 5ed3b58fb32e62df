import { formatOptionalTime } from '../../runtime/wire/time';
import { type ChannelSync, listChannelSync } from '../channels/channel-sync';
import type { Check } from './finding';
import { raisedAlerts } from './raised-alerts';

const SEVERITY: Record<ChannelSync['state'], number> = {
  unknown: 0,
  unheard: 0,
  ok: 0,
  slow: 1,
  failing: 2,
  stopped: 3,
};

export const failingChannels: Check = async (connection, settings) => {
  const [channels, { stale }] = await Promise.all([listChannelSync(connection, settings), raisedAlerts(connection)]);
  return channels
    .filter(({ state }) => SEVERITY[state] > 0)
    .map(({ channel, state, problems }) => ({
      key: [channel],
      episode: stale.get(channel)?.id ?? '',
      subject: channel,
      message: problems.join('; '),
      remedy: "Read its connector's log. Until it is mended, the channel may sell from old figures.",
      since: state === 'stopped' ? formatOptionalTime(stale.get(channel)?.raisedAt ?? null) : null,
      size: SEVERITY[state],
      about: { channel },
    }))
    .sort((a, b) => b.size - a.size);
};
