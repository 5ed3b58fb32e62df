import { described, type Infer, identifier, integer, record } from '../../runtime/codec/shape';
import type { Topic } from '../../runtime/topic';
import { DAY_MS, exactOf } from '../values';

const standingRejection = record('StandingRejection', {
  channel: identifier,
  orderId: identifier,
  lineId: identifier,
  sku: identifier,
  quantity: described(
    'The rejected units that are still to be refunded, rounded up. 0 once they ship or are cancelled.',
    integer,
  ),
  exact: exactOf('quantity'),
});
export type StandingRejection = Infer<typeof standingRejection>;

export const orderRejections: Topic<StandingRejection> = {
  name: 'orders.rejections',
  doc: "How much of a rejected order line still stands. Never refund more than a line's newest record says.",
  partitions: 'fixed',
  // Twice as long as outcomes are kept, so that no rejection outlives the record that withdraws it.
  config: { 'retention.ms': String(60 * DAY_MS) },
  reader: null,
  shape: standingRejection,
  key: (line) => `${line.channel}/${line.orderId}`,
};
