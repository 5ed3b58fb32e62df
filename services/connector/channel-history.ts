import { type ConnectorSettings, parseSettings } from '../../domain/settings';
import type { LogAccess } from '../../runtime/log/log';
import { readAll } from '../../runtime/log/read';
import { readNotice, SETTINGS_PARTITION } from '../../runtime/settings/published-settings';

export type ChannelHistory = Readonly<{
  /** As it last stood in the settings. */
  connector: ConnectorSettings | undefined;
  /** When it last got a connector, and when its mode last changed; 0 for the deployment's first settings. */
  connectedSince: number;
  modeSince: number;
  removedAt: number | null;
}>;

/** Every channel that the settings have ever named. The times are the log's, so they hold while no connector runs. */
export async function readChannelHistory(source: LogAccess): Promise<Map<string, ChannelHistory>> {
  const history = new Map<string, ChannelHistory>();
  for await (const { records } of readAll(source, SETTINGS_PARTITION.topic, 0)) {
    for (const record of records) {
      const notice = readNotice(record);
      if ('pausedUntil' in notice) continue;
      const { channels } = parseSettings(notice.settings);
      const at = history.size === 0 ? 0 : record.timestamp;
      for (const [name, known] of history) {
        if (!channels.some((own) => own.name === name))
          history.set(name, { ...known, removedAt: known.removedAt ?? at });
      }
      for (const { name, connector } of channels) {
        const known = history.get(name);
        const before = known?.connector && known.removedAt === null ? known : null;
        const modeSince = before && before.connector?.mode === connector?.mode ? before.modeSince : at;
        history.set(name, { connector, connectedSince: before?.connectedSince ?? at, modeSince, removedAt: null });
      }
    }
  }
  return history;
}
