import { HEADER_BYTES } from '../batch-format';
import { headerOf } from '../batch-sealer';
import type { TopicPartition } from '../log';
import type { AbortedTransaction } from '../record-batch';
import type { BatchBody } from '../records';
import { BrokerRefusal, Code, throwIfRefused } from './failures';
import type { Address } from './options';
import { type Api, byTopic, type Exchange, exchange, keyOf, RequestWriter } from './protocol';

// The requests that kafkajs lacks, whose encoders hide something that is needed, or that every commit waits for.

const PRODUCE: Api = { apiKey: 0, apiVersion: 7 };
const FETCH: Api = { apiKey: 1, apiVersion: 10 };
/** The first version with topic ids, from Kafka 2.8. Every other request here is older. */
export const METADATA: Api = { apiKey: 3, apiVersion: 10 };
const INIT_PRODUCER_ID: Api = { apiKey: 22, apiVersion: 3 };
const ADD_PARTITIONS: Api = { apiKey: 24, apiVersion: 1 };
const END_TRANSACTION: Api = { apiKey: 26, apiVersion: 1 };
const ALTER_CONFIGS: Api = { apiKey: 44, apiVersion: 0 };

export const TOPIC_RESOURCE = 2;
const ACKS_ALL = -1;
const READ_COMMITTED = 1;
const REPLICATION_TIMEOUT_MS = 10_000;

/** A partition with no leader has a `broker` of -1. `copies` is the fewest of any partition. */
export type TopicMetadata = Readonly<{
  name: string;
  error: number;
  id: string;
  leaders: { broker: number; epoch: number }[];
  copies: number;
}>;
export type Metadata = Readonly<{ brokers: Map<number, Address>; controller: number; topics: TopicMetadata[] }>;

export function metadataRequest(topics: readonly string[]): Exchange<Metadata> {
  const body = new RequestWriter().noTags().compactLength(topics.length);
  for (const name of topics) body.int64(0).int64(0).compactString(name).noTags();
  // No topic is created by asking, and no authorised operations are wanted.
  body.int8(0).int8(0).int8(0).noTags();
  return exchange(METADATA, body, (from) => {
    const brokers = new Map<number, Address>();
    for (let left = from.skipTags().throttle().compactLength(); left > 0; left--) {
      brokers.set(from.int32(), { host: from.compactString(), port: from.int32() });
      from.skip(from.compactLength()).skipTags();
    }
    const controller = from.skip(from.compactLength()).int32();
    const readTopic = (): TopicMetadata => {
      const topic = { error: from.int16(), name: from.compactString(), id: from.bytes(16).toString('base64url') };
      const leaders: TopicMetadata['leaders'] = [];
      let copies = Infinity;
      for (let left = from.skip(1).compactLength(); left > 0; left--) {
        leaders[from.skip(2).int32()] = { broker: from.int32(), epoch: from.int32() };
        // The lists of replicas, in-sync replicas and offline replicas.
        const replicas = from.compactLength();
        copies = Math.min(copies, replicas);
        from.skip(4 * replicas);
        for (let list = 0; list < 2; list++) from.skip(4 * from.compactLength());
        from.skipTags();
      }
      from.skip(4).skipTags();
      return { ...topic, leaders, copies };
    };
    return { brokers, controller, topics: from.array(readTopic, from.compactLength()) };
  });
}

export type Producer = Readonly<{ transactionalId: string; producerId: number; producerEpoch: number }>;
export type OutgoingBatch = TopicPartition & Readonly<{ body: BatchBody; sequence: number }>;

/** `appendTime` is -1 unless the topic has LogAppendTime. */
export type Produced = Readonly<{ error: number; offset: number; appendTime: number }>;

/** Answers for each partition, by `keyOf`. */
export function produceRequest(
  batches: readonly OutgoingBatch[],
  producer: Producer | null,
  timestamp: number,
): Exchange<Map<string, Produced>> {
  const to = new RequestWriter(2048).string(producer?.transactionalId ?? null);
  to.int16(ACKS_ALL).int32(REPLICATION_TIMEOUT_MS);
  to.array(
    byTopic(batches, (batch) => batch),
    ({ topic, partitions }) => {
      to.string(topic).array(partitions, ({ partition, body, sequence }) => {
        const stamp = producer ? { id: producer.producerId, epoch: producer.producerEpoch, sequence } : undefined;
        to.int32(partition).int32(HEADER_BYTES + body.bytes.length);
        to.raw(headerOf(body, { baseOffset: 0, timestamp, producer: stamp })).raw(body.bytes);
      });
    },
  );
  return exchange(PRODUCE, to, (from) => {
    const answers = new Map<string, Produced>();
    for (let topics = from.int32(); topics > 0; topics--) {
      const topic = from.string();
      for (let left = from.int32(); left > 0; left--) {
        const key = keyOf({ topic, partition: from.int32() });
        answers.set(key, { error: from.int16(), offset: from.int64(), appendTime: from.int64() });
        from.skip(8);
      }
    }
    from.throttle();
    return answers;
  });
}

export type Fetch = Readonly<{
  topic: string;
  /** For each partition, where to read from, and the epoch that the broker must have as its leader. */
  positions: ReadonlyMap<number, Readonly<{ fetchOffset: number; leaderEpoch: number }>>;
  waitMs: number;
  partitionBytes: number;
  totalBytes: number;
}>;
export type Fetched = Readonly<{ error: number; aborted: AbortedTransaction[]; bytes: Buffer }>;

/** Answers by partition, with the batches left as bytes. */
export function fetchRequest(fetch: Fetch): Exchange<Map<number, Fetched>> {
  const to = new RequestWriter(300 + fetch.positions.size * 28);
  to.int32(-1).int32(fetch.waitMs).int32(1).int32(fetch.totalBytes).int8(READ_COMMITTED);
  // No fetch session: a broker reads every partition of a session at each fetch, so one would only save bytes.
  to.int32(0).int32(-1);
  to.int32(1).string(fetch.topic).int32(fetch.positions.size);
  for (const [partition, { fetchOffset, leaderEpoch }] of fetch.positions) {
    to.int32(partition).int32(leaderEpoch).int64(fetchOffset).int64(-1).int32(fetch.partitionBytes);
  }
  to.int32(0);
  return exchange(FETCH, to, (from) => {
    throwIfRefused(from.throttle().int16());
    const answers = new Map<number, Fetched>();
    const readAborted = (): AbortedTransaction => ({ producerId: from.int64(), firstOffset: from.int64() });
    for (let topics = from.skip(4).int32(); topics > 0; topics--) {
      for (let left = from.skip(from.int16()).int32(); left > 0; left--) {
        const partition = from.int32();
        answers.set(partition, { error: from.int16(), aborted: from.skip(24).array(readAborted), bytes: from.bytes() });
      }
    }
    return answers;
  });
}

export function commitRequest({ transactionalId, producerId, producerEpoch }: Producer): Exchange<void> {
  const to = new RequestWriter().string(transactionalId).int64(producerId).int16(producerEpoch).int8(1);
  return exchange(END_TRANSACTION, to, (from) => throwIfRefused(from.throttle().int16()));
}

/** With a producer id of -1 it fences whoever has the id. With a real one it fails if that producer was fenced. */
export function initProducerRequest(current: Producer, transactionTimeoutMs: number): Exchange<Producer> {
  const { transactionalId } = current;
  const to = new RequestWriter().noTags().compactString(transactionalId).int32(transactionTimeoutMs);
  to.int64(current.producerId).int16(current.producerEpoch).noTags();
  return exchange(INIT_PRODUCER_ID, to, (from) => {
    throwIfRefused(from.skipTags().throttle().int16());
    return { transactionalId, producerId: from.int64(), producerEpoch: from.int16() };
  });
}

/** kafkajs reports the first partition's error, which may say only that another partition has one. */
export function addPartitionsRequest(producer: Producer, partitions: readonly TopicPartition[]): Exchange<void> {
  const to = new RequestWriter().string(producer.transactionalId);
  to.int64(producer.producerId).int16(producer.producerEpoch);
  to.array(
    byTopic(partitions, ({ partition }) => partition),
    ({ topic, partitions: numbers }) => to.string(topic).array(numbers, (number) => to.int32(number)),
  );
  return exchange(ADD_PARTITIONS, to, (from) => {
    let skipped = false;
    for (let topics = from.throttle().int32(); topics > 0; topics--) {
      const topic = from.string();
      for (let left = from.int32(); left > 0; left--) {
        const code = from.skip(4).int16();
        if (code === Code.notAttempted) skipped = true;
        else if (code === Code.topicForbidden) throw new BrokerRefusal(code, `not authorised to write to ${topic}`);
        else throwIfRefused(code);
      }
    }
    if (skipped) throw new BrokerRefusal(Code.notAttempted);
  });
}

/** kafkajs has only the older request, which resets every setting that it does not name. */
export function setConfigRequest(topic: string, settings: readonly (readonly [string, string])[]): Exchange<void> {
  const to = new RequestWriter().int32(1).int8(TOPIC_RESOURCE).string(topic);
  to.array(settings, ([name, value]) => to.string(name).int8(0).string(value)).int8(0);
  return exchange(ALTER_CONFIGS, to, (from) => throwIfRefused(from.throttle().skip(4).int16(), from.string()));
}
