import { hasCode, messageOf, wrongUsage } from '../../runtime/errors';
import { partitionFor } from '../../runtime/log/partitioner';
import { partitionsOf } from '../../runtime/log/partitions';
import type { Connection } from '../../runtime/service';
import type { Topic } from '../../runtime/topic';
import { MAX_VALUE_BYTES, parseJson } from '../../runtime/wire';
import { INBOUND } from '../../schemas/topics';
import { Batcher } from './batcher';

/** An inbound topic's name, and a value in its JSON form. */
export type Event = Readonly<{ topic: string; value: unknown }>;

/** An event that is ready to go. `fault` says why its reader will dead-letter it. */
export type Outgoing = Readonly<{ topic: string; key: string | null; json: Buffer; fault: string | null }>;

const inboundByName = new Map(INBOUND.map((topic) => [topic.name, topic]));

/**
 * Throws `usage` if the event can go nowhere. A value that fails its checks still goes, as it was given, so that it is
 * dead-lettered as it would be from any other producer.
 */
export function prepareEvent(event: unknown): Outgoing {
  const { topic: name, value } = Object(event);
  if (typeof name !== 'string' || value === undefined) throw wrongUsage('expected {"topic": ..., "value": ...}');
  const topic = inboundByName.get(name);
  if (!topic) {
    throw wrongUsage(
      `${JSON.stringify(name.slice(0, 100))} is not an inbound topic; use ${[...inboundByName.keys()].join(', ')}`,
    );
  }
  try {
    return { topic: name, key: topic.key(parseJson(topic.shape, value)), json: jsonOf(value), fault: null };
  } catch (error) {
    if (!hasCode(error, 'bad_record')) throw error;
    return { topic: name, key: null, json: jsonOf(value, keepInfinity), fault: error.message };
  }
}

/** Sends all the events, or none if any can go nowhere. Those with one key keep their order. */
export async function sendEvents(connection: Pick<Connection, 'log'>, events: Iterable<Event>): Promise<void> {
  await sendPrepared(connection, Array.from(events, prepareEvent));
}

export async function sendPrepared({ log }: Pick<Connection, 'log'>, events: readonly Outgoing[]): Promise<void> {
  const counts = new Map<string, number>();
  const batcher = new Batcher(log);
  for (const { topic, key, json } of events) {
    const count = counts.get(topic) ?? (await partitionsOf(log, topic));
    counts.set(topic, count);
    const partition = partitionFor(key ?? '', count);
    if (batcher.add(topic, partition, (records) => records.add(key, json))) await batcher.flush();
  }
  await batcher.flush();
}

/** The quick way for values that have been checked already. Each call costs a round trip, so give it thousands. */
export async function sendValues<T>(
  { log, wire }: Pick<Connection, 'log' | 'wire'>,
  topic: Topic<T>,
  values: Iterable<NoInfer<T>>,
): Promise<void> {
  const count = await partitionsOf(log, topic.name);
  const encoder = await wire.encoder(topic);
  const batcher = new Batcher(log);
  for (const value of values) {
    const partition = partitionFor(topic.key(value) ?? '', count);
    if (batcher.add(topic.name, partition, (records) => encoder.add(records, value))) await batcher.flush();
  }
  await batcher.flush();
}

function jsonOf(value: unknown, replacer?: typeof keepInfinity): Buffer {
  let json: Buffer;
  try {
    json = Buffer.from(JSON.stringify(value, replacer));
  } catch (error) {
    throw wrongUsage(error instanceof RangeError ? 'the value is nested too deeply' : messageOf(error));
  }
  if (json.length <= MAX_VALUE_BYTES) return json;
  throw wrongUsage(`the value has ${json.length} bytes, and the limit is ${MAX_VALUE_BYTES}`);
}

/** A number such as 1e999 would be written as null, and an optional field would then pass for absent. */
function keepInfinity(_name: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}
