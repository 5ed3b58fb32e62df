import {
  described,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import type { Config, Topic } from '../../runtime/topic';
import { DAY_MS, exactOf } from '../values';

export const OUTBOUND_CONFIG: Config = { 'retention.ms': String(30 * DAY_MS) };
/** For what the oversold report reads: a financial year, and the time to close it. */
export const REPORTED_CONFIG: Config = { 'retention.ms': String(400 * DAY_MS) };

const availabilityShape = record('Availability', {
  sku: identifier,
  channel: identifier,
  delta: described('The change in `available` since the previous version.', integer),
  available: described('What the channel may sell, rounded down. Push this.', integer),
  version: described('Rises by one, from 1, for each SKU. A restore may make it jump upwards.', integer),
  causedAt: described('When the oldest input behind the change reached the log.', time),
  exact: exactOf('available'),
});
export type Availability = Infer<typeof availabilityShape>;

const availabilityTopics = new Map<string, Topic<Availability>>();

export function availability(channel: string): Topic<Availability> {
  let topic = availabilityTopics.get(channel);
  if (!topic) {
    topic = {
      name: `availability.${channel}`,
      doc: 'What one channel may sell of each SKU.',
      partitions: 'fixed',
      config: { 'cleanup.policy': 'compact', 'min.compaction.lag.ms': String(7 * DAY_MS) },
      reader: null,
      shape: availabilityShape,
      key: (change) => change.sku,
    };
    availabilityTopics.set(channel, topic);
  }
  return topic;
}

export const outcomeKind = oneOf('reserved', 'rejected', 'backordered', 'unmatched');
const outcomeSource = record('OutcomeSource', {
  warehouse: identifier,
  sku: identifier,
  quantity: described('Rounded up to whole units.', integer),
  exact: exactOf('quantity'),
});
const outcome = record('OrderOutcome', {
  channel: identifier,
  orderId: identifier,
  lineId: identifier,
  sku: identifier,
  quantity: described('Rounded up to whole units.', integer),
  outcome: outcomeKind,
  exact: exactOf('quantity'),
  from: described(
    'Where the open units are reserved, with the parts of a kit. Null if they are in no warehouse.',
    optional(list(outcomeSource)),
  ),
  moved: described(
    'True if the outcome is sent again, because its reservation has moved. Only `from` is new.',
    optional(flag),
  ),
  promisedAt: described('For a backorder that a delivery covers, when that is due.', optional(time)),
});
export type Outcome = Infer<typeof outcome>;
export const orderOutcomes: Topic<Outcome> = {
  name: 'orders.outcomes',
  doc: 'The answer to each order line. `rejected` tells the channel to cancel and refund it.',
  partitions: 'fixed',
  config: OUTBOUND_CONFIG,
  reader: null,
  shape: outcome,
  key: (line) => `${line.channel}/${line.orderId}`,
};

const notification = record('Notification', {
  id: identifier,
  kind: oneOf('oversell_apology', 'lot_won', 'lot_sold', 'lot_unsold', 'lot_defaulted'),
  recipient: text,
  subject: text,
  body: text,
});
export type Notification = Infer<typeof notification>;
export const notifications: Topic<Notification> = {
  name: 'notifications',
  doc: 'Messages for buyers, bidders and sellers. A crash may repeat one, with the same id.',
  partitions: 'one',
  config: OUTBOUND_CONFIG,
  reader: null,
  shape: notification,
  key: (message) => message.id,
};

const alert = record('Alert', {
  id: identifier,
  kind: oneOf(
    'count_drift',
    'snapshot_held',
    'unmatched_order',
    'stranded_reservation',
    'oversold',
    'low_stock',
    'channel_stale',
    'shipped_unpaid',
    'snapshot_suspect',
    'feed_mismatch',
    'delivery_overdue',
    'listing_edited',
  ),
  raisedAt: time,
  message: text,
  sku: optional(identifier),
  warehouse: optional(identifier),
  channel: optional(identifier),
  orderId: optional(identifier),
  lotId: optional(identifier),
  snapshotId: optional(identifier),
});
export type Alert = Infer<typeof alert>;
export const alerts: Topic<Alert> = {
  name: 'alerts',
  doc: 'What a person should look at. A crash may repeat one, with the same id.',
  partitions: 'one',
  config: REPORTED_CONFIG,
  reader: null,
  shape: alert,
  key: (raised) => raised.id,
};
