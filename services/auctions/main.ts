import type { Service } from '../../domain/service';
import { relay } from '../../runtime/service';
import { auctionsInbox } from '../../schemas/messages/auctions';
import { auctionEvents } from '../../schemas/topics/inbound';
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
