import type { MessageContext, Service } from '../../domain/service';
import { resolveChannel } from '../../domain/settings/names';
import { byKeyPart } from '../../runtime/backup/relocation';
import { relay } from '../../runtime/service';
import { channelsInbox } from '../../schemas/messages/channels';
import { channelAcks } from '../../schemas/topics/inbound';
import { channelStale, syncLatency } from './metrics';
import { openMonitor } from './monitor';
import { channelTable, lastAckTable } from './tables';

const tables = [channelTable, lastAckTable];

export const service: Service = {
  name: 'channels',
  relays: [
    relay(channelAcks, (ack, context: MessageContext) => {
      const channel = resolveChannel(context.settings, ack.channel)?.name ?? ack.channel;
      // Some serialisers write an empty string where there is no error.
      context.send(channelsInbox, channel, { type: 'ack', ...ack, channel, error: ack.error || null });
    }),
  ],
  processor: {
    inboxes: [channelsInbox],
    tables,
    open: openMonitor,
    relocate: (to) => ({ moves: tables.map((table) => byKeyPart(to, table)) }),
  },
  gauges: [syncLatency, channelStale],
};
