import { z } from 'zod';
import { channelView, listChannels } from '../../../client/channels/channels';
import { read } from '../route';

export const channelsRoute = read('/v1/channels', {
  id: 'listChannels',
  summary: "Each channel's mode, last push, last pull and differences.",
  input: {},
  answer: z.object({ channels: z.array(channelView) }),
  handle: async (gateway) => ({ channels: await listChannels(gateway, gateway.settings()) }),
});
