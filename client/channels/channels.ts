import { z } from 'zod';
import { connectorStatus, readConnectorStatus } from '../../connectors/engine/status';
import { connectorName } from '../../connectors/kit/state';
import type { Settings } from '../../domain/settings';
import type { LogAccess } from '../../runtime/log/log';
import { formatOptionalTime } from '../../runtime/wire/time';
import { list, text, time } from '../../schemas/queries/stock-views';
import { isRunning } from '../running';

const { mode, listings, differences } = connectorStatus.shape;

export const channelView = z.object({
  channel: text,
  marketplace: text.nullable().describe('Null for a channel with no `connector` in the settings, as the rest then is.'),
  mode: mode.nullable(),
  lastPushAt: time.nullable(),
  lastPullAt: time.nullable(),
  lastScanAt: time.nullable().describe('When it last finished going through all listings.'),
  listings: listings.nullable(),
  differences: differences.describe("Up to 20 of the listings that do not show their SKU's availability."),
  problems: list(text),
});
export type ChannelView = z.infer<typeof channelView>;

/** Each channel, with what its marketplace's connector last said of itself. */
export function listChannels(source: LogAccess, settings: Settings): Promise<ChannelView[]> {
  const views = settings.channels.map(async ({ name, connector }): Promise<ChannelView> => {
    const status = connector ? await readConnectorStatus(source, name) : null;
    const problems = [...(status?.problems ?? [])];
    if (connector && !(await isRunning(source, connectorName(name)))) {
      problems.unshift('its connector is not running; start the connector service with its secrets, and read its log');
    } else if (status && status.mode !== connector?.mode)
      problems.unshift(`its connector is still in ${status.mode} mode`);
    return {
      channel: name,
      marketplace: connector?.marketplace ?? null,
      mode: connector?.mode ?? null,
      lastPushAt: formatOptionalTime(status?.lastPushAt ?? null),
      lastPullAt: formatOptionalTime(status?.lastPullAt ?? null),
      lastScanAt: formatOptionalTime(status?.lastScanAt ?? null),
      listings: status?.listings ?? null,
      differences: status?.differences ?? [],
      problems,
    };
  });
  return Promise.all(views);
}
