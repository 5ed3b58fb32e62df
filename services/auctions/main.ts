import { relay } from '../../runtime/service';
import { auctionEvents } from '../../schemas/inbound';
import { auctionsInbox } from '../../schemas/messages/auctions';
import type { Service } from '../../schemas/service';
import { checkEvent } from './checking';
import { lotsOverdue, METRICS } from './metrics';
import { processor } from './processor';

export const service: Service = {
  name: 'auctions',
  relays: [
    relay(auctionEvents, (event, context) => {
      const checked = checkEvent(event);
      if (typeof checked === 'string') context.refuse(checked);
      else context.sendTo(auctionsInbox, 0, checked);
    }),
  ],
  processor,
  metrics: METRICS,
  gauges: [lotsOverdue],
};
