import {
  described,
  flag,
  type Infer,
  identifier,
  integerIn,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
  tolerant,
} from '../../runtime/codec/shape';
import type { Config, Topic } from '../../runtime/topic';
import { bufferOverride, DAY_MS, MAX_UNITS, money, stockChannel, units, wholeUnits } from '../values';

/** The broker's clock dates each arrival, because a producer's cannot be trusted. */
const config: Config = { 'message.timestamp.type': 'LogAppendTime', 'retention.ms': String(7 * DAY_MS) };
export const inbound = { config, partitions: 'growable' } as const;

function positionKey(at: { sku: string; warehouse: string; channel: string | null }): string {
  return `${at.sku}/${at.warehouse}/${at.channel ?? '*'}`;
}

const count = record('StockCount', {
  sku: identifier,
  warehouse: identifier,
  channel: stockChannel,
  quantity: described('Units on the shelf. A row of a snapshot may leave it out, to change nothing.', optional(units)),
  countedAt: described("When the shelf was counted, by the warehouse's clock.", time),
  snapshotId: optional(identifier),
});
export type Count = Infer<typeof count>;
export const stockSnapshots: Topic<Count> = {
  ...inbound,
  name: 'stock.snapshots',
  doc: 'Counts of what is on the shelf, one position each.',
  reader: 'snapshots',
  shape: count,
  key: positionKey,
};

const snapshotEnd = record('SnapshotEnd', {
  snapshotId: identifier,
  warehouse: identifier,
  channel: stockChannel,
  rows: described('How many distinct positions the snapshot names.', integerIn(0, MAX_UNITS)),
  countedAt: time,
});
export type SnapshotEnd = Infer<typeof snapshotEnd>;
export const snapshotEnds: Topic<SnapshotEnd> = {
  ...inbound,
  name: 'stock.snapshot-ends',
  doc: 'Declares a snapshot complete, so that the positions it left out count as zero.',
  reader: 'snapshots',
  shape: snapshotEnd,
  key: (end) => end.snapshotId,
};

export const incrementKind = oneOf('restock', 'return', 'adjust', 'pick');
const increment = record('StockIncrement', {
  eventId: described('Counts once for its position, however often it is sent.', identifier),
  sku: identifier,
  warehouse: identifier,
  channel: stockChannel,
  delta: units,
  occurredAt: time,
  kind: described(
    'A `pick` takes units off for an order, so its shipment does not take them off again.',
    optional(incrementKind),
  ),
  reason: optional(text),
});
export type Increment = Infer<typeof increment>;
export const stockIncrements: Topic<Increment> = {
  ...inbound,
  name: 'stock.increments',
  doc: 'Gains and losses on the shelf.',
  reader: 'increments',
  shape: increment,
  key: positionKey,
};

export const MAX_PARTS = 200;
const component = record('KitComponent', { sku: identifier, quantity: units });
const catalogRecord = record('CatalogSku', {
  sku: identifier,
  name: optional(text),
  channels: described('Offers the SKU only on these channels.', optional(list(identifier, 1000))),
  buffer: optional(bufferOverride),
  lowStock: described('Raises low_stock when the spare units fall to this level.', optional(units)),
  updatedAt: optional(time),
  components: described(
    'Makes the SKU a kit of these, with no stock of its own.',
    optional(list(component, MAX_PARTS)),
  ),
  sameAs: described('Makes the SKU another name for this one.', optional(identifier)),
  tracked: described('False for goods that have no stock, such as a gift card.', optional(flag)),
  backorderLimit: described('How many more units than are free may be offered and backordered.', optional(units)),
});
export type CatalogRecord = Infer<typeof catalogRecord>;
export const catalogSkus: Topic<CatalogRecord> = {
  ...inbound,
  name: 'catalog.skus',
  doc: 'The catalogue. A record replaces the last one for its SKU, unless it is older.',
  reader: 'skus',
  shape: catalogRecord,
  key: (entry) => entry.sku,
};

const MAX_LINES = 2000;
const orderLine = record('OrderLine', {
  lineId: optional(identifier),
  sku: optional(identifier),
  quantity: units,
  restock: described("For a line of a return or a cancellation, in place of the event's `restock`.", optional(flag)),
});
export type OrderLine = Infer<typeof orderLine>;
const orderLines = optional(list(tolerant(orderLine), MAX_LINES));
const orderMovement = record('OrderMovement', {
  reference: optional(identifier),
  occurredAt: time,
  warehouse: optional(identifier),
  lines: described('With none, all that had not yet shipped, or come back.', orderLines),
});
export type OrderMovement = Infer<typeof orderMovement>;
const orderEventType = oneOf(
  'placed',
  'paid',
  'cancelled',
  'shipped',
  'return_announced',
  'returned',
  'amended',
  'state',
);
const orderEvent = record('OrderEvent', {
  type: orderEventType,
  channel: identifier,
  orderId: identifier,
  occurredAt: time,
  lines: orderLines,
  reference: described('Names one cancellation, parcel or return, so that it counts once.', optional(identifier)),
  warehouse: optional(identifier),
  buyer: optional(text),
  accepted: described('The channel has already promised the order, so a short line is backordered.', optional(flag)),
  expiresAt: described('Makes the order an unpaid hold, released at this time.', optional(time)),
  restock: described('False if the units that come back, or are cancelled, cannot be sold again.', optional(flag)),
  carrier: optional(identifier),
  shipments: described('In a `state`: everything that has shipped.', optional(list(orderMovement, MAX_LINES))),
  returns: described('In a `state`: everything that has come back.', optional(list(orderMovement, MAX_LINES))),
  paid: described('In a `state` or `placed`: whether the buyer has paid, if the channel knows.', optional(flag)),
  replaces: described('Orders of the same channel that this one has merged.', optional(list(identifier, 100))),
  orderNumber: described('The number that the buyer knows the order by, if it is not `orderId`.', optional(identifier)),
});
export type OrderEvent = Infer<typeof orderEvent>;
export const orderEvents: Topic<OrderEvent> = {
  ...inbound,
  name: 'orders.events',
  doc: 'What happened to orders, in any order and any number of times.',
  reader: 'orders',
  shape: orderEvent,
  key: (event) => `${event.channel}/${event.orderId}`,
};

export const lotAsset = record('LotAsset', { sku: identifier, quantity: wholeUnits });
const auctionEvent = record('AuctionEvent', {
  type: oneOf('listed', 'deposit', 'bid', 'topped_up', 'close', 'withdrawn', 'preferences'),
  occurredAt: time,
  eventId: optional(identifier),
  lotId: optional(identifier),
  seller: optional(identifier),
  assets: optional(list(lotAsset, 1000)),
  currency: optional(identifier),
  startPrice: optional(money),
  reservePrice: optional(money),
  endsAt: optional(time),
  bidder: optional(identifier),
  amount: optional(money),
  party: optional(identifier),
  email: optional(identifier),
  realtime: optional(flag),
  digest: optional(flag),
});
export type AuctionEvent = Infer<typeof auctionEvent>;
export const auctionEvents: Topic<AuctionEvent> = {
  config,
  partitions: 'one',
  name: 'auction.events',
  doc: 'Listings, deposits, bids and closes. One partition keeps them in order.',
  reader: 'auctions',
  shape: auctionEvent,
  key: (event) => event.lotId ?? event.bidder ?? event.party,
};

const ack = record('ChannelAck', {
  channel: identifier,
  sku: identifier,
  version: integerIn(1, 2 ** 52 - 1),
  causedAt: described('Copied from the oldest availability message that this push covers.', time),
  appliedAt: described('When the channel took the figure.', time),
  error: optional(text),
  initial: described('True for the first load of a SKU, whose delay does not size the buffer.', optional(flag)),
});
export type Ack = Infer<typeof ack>;
export const channelAcks: Topic<Ack> = {
  ...inbound,
  name: 'channel.acks',
  doc: 'What connectors have pushed. The buffer is sized from the delays that these show.',
  reader: 'channels',
  shape: ack,
  key: (pushed) => pushed.channel,
};
