import {
  clockTopic,
  closedLettersTopic,
  closedTopic,
  deadLettersTopic,
  journalTopic,
  offsetsTopic,
  ownersTopic,
  type PackedTopic,
  settingsTopic,
  type Topic,
  type TopicBase,
} from '../../runtime/topic';
import { auctionsInbox } from '../messages/auctions';
import { channelsInbox } from '../messages/channels';
import { ledgerBulk, ledgerLive } from '../messages/ledger';
import { mailerInbox, mailerOutbox } from '../messages/mailer';
import { ordersInbox } from '../messages/orders';
import { skusBulk, skusLive } from '../messages/skus';
import { snapshotsInbox } from '../messages/snapshots';
import { actionsTopic } from './actions';
import { connectorState } from './connector-state';
import { stockDeliveries } from './deliveries';
import {
  auctionEvents,
  catalogSkus,
  channelAcks,
  orderEvents,
  snapshotEnds,
  stockIncrements,
  stockSnapshots,
} from './inbound';
import { ledgerEntries } from './ledger-entries';
import { ledgerChanges } from './ledger-entry';
import { alerts, availability, notifications, orderOutcomes } from './outbound';
import { orderRejections } from './rejections';
import { auctionSettlements } from './settlement';

export const INBOUND: readonly Topic<unknown>[] = [
  stockSnapshots,
  snapshotEnds,
  stockIncrements,
  stockDeliveries,
  catalogSkus,
  orderEvents,
  auctionEvents,
  channelAcks,
];

/** Every service that has an inbox is a processor, and so has a journal too. */
export const INBOXES: readonly PackedTopic<unknown>[] = [
  // The ledger
  ledgerLive,
  ledgerBulk,
  skusLive,
  skusBulk,
  snapshotsInbox,
  // Orders
  ordersInbox,
  // Channels
  channelsInbox,
  // Auctions
  auctionsInbox,
  mailerInbox,
];

/** Packed topics that a processor writes inside its commits. */
export const PACKED_OUTPUTS: readonly PackedTopic<unknown>[] = [ledgerChanges, mailerOutbox];

/** Of the services with a table that `closes` rows. */
export const CLOSED_TOPICS: readonly TopicBase[] = ['ledger', 'orders'].map(closedTopic);

export function outboundTopics(channels: readonly string[]): Topic<unknown>[] {
  return [
    ...channels.map(availability),
    orderOutcomes,
    orderRejections,
    auctionSettlements,
    notifications,
    alerts,
    ledgerEntries,
  ];
}

/** The one list of topics. `apply`, the Strimzi resources and the AsyncAPI description are all made from it. */
export function allTopics(channels: readonly string[]): TopicBase[] {
  const processors = new Map(INBOXES.flatMap(({ reader, partitions }) => (reader ? [[reader, partitions]] : [])));
  const state = [...processors].flatMap(([name, count]) => [journalTopic(name, count), ownersTopic(name, count)]);
  return [
    ...INBOUND,
    ...outboundTopics(channels),
    deadLettersTopic,
    closedLettersTopic,
    actionsTopic,
    settingsTopic,
    offsetsTopic,
    clockTopic,
    ...PACKED_OUTPUTS,
    ...INBOXES,
    ...state,
    ...CLOSED_TOPICS,
    ...channels.map(connectorState),
  ];
}
