import { described, type Infer, identifier, integer, optional, record, time } from '../../runtime/codec/shape';
import type { Topic } from '../../runtime/topic';
import { exactOf } from '../values';
import { REPORTED_CONFIG } from './outbound';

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
  changedAt: described('Null for a line that 0.2.0 rejected, until it changes.', optional(time)),
});
export type StandingRejection = Omit<Infer<typeof standingRejection>, 'changedAt'>;

export const orderRejections: Topic<Infer<typeof standingRejection>> = {
  name: 'orders.rejections',
  doc: "How much of a rejected order line still stands. Never refund more than a line's newest record says.",
  partitions: 'fixed',
  // Longer than outcomes are kept, so that no rejection outlives the record that withdraws it.
  config: REPORTED_CONFIG,
  reader: null,
  shape: standingRejection,
  key: (line) => `${line.channel}/${line.orderId}`,
};
