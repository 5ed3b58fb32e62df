import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  quantity,
  record,
  text,
  time,
  type Variants,
} from '../../runtime/codec/shape';
import { incrementKind } from '../topics/inbound';
import { bufferOverride } from '../values';
import { definition } from './definition';

const position = { sku: identifier, warehouse: identifier, channel: optional(identifier) };
const signed = { by: text, reason: text };

/** A snapshot, and the warehouse and channel that it covers. */
export const snapshotScope = { snapshotId: identifier, warehouse: identifier, channel: optional(identifier) };
export type SnapshotScope = { snapshotId: string; warehouse: string; channel: string | null };

/** `countedAt` is the warehouse's `statedAt`, or the time at which it reached the log if that is earlier. */
export const snapshotTimes = { statedAt: time, countedAt: time };

/** The part of a catalogue entry that the ledger acts on. */
export const terms = record('CatalogTerms', {
  channels: optional(list(identifier)),
  buffer: optional(bufferOverride),
  lowStock: optional(quantity),
  backorderLimit: added(2, optional(quantity), null),
});
export type CatalogTerms = Infer<typeof terms>;

export const stockMessages = {
  count: { ...position, quantity: optional(quantity), countedAt: time, snapshotId: optional(identifier) },
  increment: {
    ...position,
    eventId: identifier,
    delta: quantity,
    occurredAt: time,
    kind: optional(incrementKind),
    reason: optional(text),
  },
  /** A channel's measured P99 sync latency, broadcast when it changes enough to matter. */
  channelLatency: { channel: identifier, latencyMs: integer },
  /** Entries travel on both inboxes, so the revision says which is the newer. */
  catalogued: {
    sku: identifier,
    revision: integer,
    terms: optional(terms),
    definition: added(2, optional(definition), null),
    removed: added(2, flag, false),
  },
  /** Asks how many stocked positions a complete snapshot would zero. The reply is `surveyed`. */
  surveySnapshot: { ...snapshotScope, ...snapshotTimes },
  /** Counts as zero what a complete snapshot left out. The reply is `applied`. */
  applySnapshot: { ...snapshotScope, ...snapshotTimes, approval: optional(text) },
  manualAdjust: { ...position, ...signed, repairId: identifier, delta: quantity, occurredAt: time },
  manualCount: { ...position, ...signed, quantity, countedAt: time },
  /** Sends availability again under new versions. With no SKU it covers every SKU, and with no channel every channel. */
  republish: { ...signed, repairId: identifier, sku: optional(identifier), channel: optional(identifier) },
};
export type StockMessage<T extends keyof typeof stockMessages> = Extract<Variants<typeof stockMessages>, { type: T }>;
