import { z } from 'zod';
import { channelSync, listChannelSync } from '../../../client/channels/channel-sync';
import { read } from '../route';

export const channelsRoute = read('/v1/channels', {
  id: 'listChannels',
  summary: "Each channel's state, delay, mode, last push, last pull and differences.",
  input: {},
  answer: z.object({ channels: z.array(channelSync) }),
  handle: async (gateway) => ({ channels: await listChannelSync(gateway, gateway.settings()) }),
});
