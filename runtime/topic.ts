import { type Codec, codec } from './codec/codec';
import type { Shape } from './codec/shape';
import { misconfigured, type StocklineError } from './errors';

export type Config = Readonly<Record<string, string>>;

export type TopicBase = Readonly<{
  name: string;
  doc: string;
  /** `fixed` is the deployment's count. A `growable` topic starts with that count, and may be given more. */
  partitions: 'fixed' | 'growable' | 'one';
  config: Config;
  /** The service whose progress in this topic says that a record has had its effects. */
  reader: string | null;
}>;

/** A topic that users write or read: one Avro or JSON value in each record. */
export type Topic<T> = TopicBase & Readonly<{ shape: Shape<T>; key(value: T): string | null }>;

/** A topic between our own services: many packed values in each record. */
export type PackedTopic<T> = TopicBase &
  Readonly<{
    shape: Shape<T>;
    codec: Codec<T>;
    /** The size at which a record is full, if it is not the usual one. */
    packBytes?: number;
  }>;

/** The most that Confluent Cloud and MSK Serverless let a topic take in one batch, and so in one record. */
export const MAX_RECORD_BYTES = 8 * 2 ** 20;

/** Kept until its owner trims it. A record may hold one large row, so the size limit is raised. */
export const KEPT: Config = {
  'cleanup.policy': 'delete',
  'retention.ms': '-1',
  'retention.bytes': '-1',
  'max.message.bytes': String(MAX_RECORD_BYTES),
  // Trimming frees whole segments only.
  'segment.bytes': String(128 * 2 ** 20),
};

export function packedTopic<T>(
  name: string,
  shape: Shape<T>,
  options: { doc: string; reader: string; partitions?: 'one' },
): PackedTopic<T> {
  return { name, shape, codec: codec(shape), partitions: 'fixed', config: KEPT, ...options };
}

export function journalTopic(service: string, partitions: TopicBase['partitions']): TopicBase {
  return { name: `${service}.journal`, doc: `The state of ${service}.`, partitions, config: KEPT, reader: null };
}

export function closedTopic(service: string): TopicBase {
  const doc = `The closed rows of ${service} that have been trimmed from its journal, until they expire.`;
  return { name: `${service}.closed`, doc, partitions: 'fixed', config: KEPT, reader: null };
}

export function ownersTopic(service: string, partitions: TopicBase['partitions']): TopicBase {
  const doc = `Which writer last claimed each partition of ${service}.`;
  return { name: `${service}.owners`, doc, partitions, config: KEPT, reader: null };
}

export const settingsTopic: TopicBase = {
  name: 'settings',
  doc: 'The settings that `stockline apply` published.',
  partitions: 'one',
  config: KEPT,
  reader: null,
};

export const deadLettersTopic: TopicBase = {
  name: 'dead-letters',
  doc: 'Records that could not be used, with their original bytes, and headers for the source and the cause.',
  partitions: 'one',
  config: KEPT,
  reader: null,
};

export const closedLettersTopic: TopicBase = {
  name: 'dead-letters.closed',
  doc: 'Which dead letters have been claimed, and then retried or discarded.',
  partitions: 'one',
  config: KEPT,
  reader: null,
};

/** Only the newest record of each key matters. Compaction leaves the newest segment alone, so segments are small. */
const COMPACTED: Config = { 'cleanup.policy': 'compact', 'segment.bytes': String(64 * 2 ** 20) };

export const offsetsTopic: TopicBase = {
  name: 'offsets',
  doc: "A copy of the services' committed offsets, which outlasts those of their groups.",
  partitions: 'one',
  config: COMPACTED,
  reader: null,
};

export const clockTopic: TopicBase = {
  name: 'clock',
  doc: 'Records that the brokers date, against which processes check their clocks.',
  partitions: 'one',
  config: { ...COMPACTED, 'message.timestamp.type': 'LogAppendTime' },
  reader: null,
};

/** How many partitions a topic starts with, in a deployment of this many. */
export function partitionCount(topic: TopicBase, partitions: number): number {
  return topic.partitions === 'one' ? 1 : partitions;
}

/** A key's partition depends on the count, so a topic with another count would split a SKU between two owners. */
export function fitsDeployment(topic: TopicBase, found: number, partitions: number): boolean {
  return topic.partitions === 'growable' || found === partitionCount(topic, partitions);
}

export function groupOf(service: string): string {
  return `stockline-${service}`;
}

export function missingTopic(name: string): StocklineError {
  return misconfigured(`the topic ${name} does not exist; run "stockline apply" first`);
}
