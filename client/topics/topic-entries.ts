import { isUtf8 } from 'node:buffer';
import { PackReader } from '../../runtime/codec/pack';
import { hasCode, wrongUsage } from '../../runtime/errors';
import type { LogRecord } from '../../runtime/log/record-batch';
import { DEAD_LETTER_HEADERS } from '../../runtime/stages/dead-letter';
import { deadLettersTopic, type PackedTopic, type Topic, type TopicBase } from '../../runtime/topic';
import { type Json, toJson } from '../../runtime/wire';
import { formatTime } from '../../runtime/wire/time';
import type { Wire } from '../../runtime/wire/wire';
import { allTopics, INBOUND, outboundTopics } from '../../schemas/topics';

/** One value of a topic, ready for JSON. The values of one packed record share its offset. */
export type Entry = Readonly<{
  topic: string;
  partition: number;
  offset: number;
  loggedAt: string;
  key: string | null;
  value: Json;
  /** Why the record cannot be decoded. Its value is then its bytes. */
  error?: string;
}>;

export type EntryReader = (partition: number, records: readonly LogRecord[]) => Promise<Entry[]>;

export type DeadLetterValue = Readonly<{
  topic: string;
  partition: number;
  offset: number;
  cause: string;
  original: Json;
}>;

/** Throws `usage` for a name that is not one of Stockline's topics. */
export function entryReader(wire: Wire, name: string): EntryReader {
  const topic = topicNamed(name);
  const decoder = isPublic(topic) ? wire.decoder(topic) : null;
  const valuesOf = (record: LogRecord): Json[] => {
    if (decoder && isPublic(topic)) return [toJson(topic.shape, decoder.decode(record))];
    if (isPacked(topic)) return unpack(topic, record);
    return [topic === deadLettersTopic ? deadLetterValue(record) : plainValue(record.value)];
  };
  return async (partition, records) => {
    await decoder?.prepare(records);
    return records.flatMap((record): Entry[] => {
      // A producer may stamp a record with a time that no date can hold.
      const loggedAt = formatTime(new Date(record.timestamp).getTime() || 0);
      const place = { topic: name, partition, offset: record.offset, loggedAt, key: record.key?.toString() ?? null };
      try {
        return valuesOf(record).map((value) => ({ ...place, value }));
      } catch (error) {
        if (!hasCode(error, 'bad_record')) throw error;
        return [{ ...place, value: plainValue(record.value), error: error.message }];
      }
    });
  };
}

export function deadLetterValue({ headers, value }: Pick<LogRecord, 'headers' | 'value'>): DeadLetterValue {
  const header = (name: string): string => headers.findLast(([found]) => found === name)?.[1]?.toString() ?? '';
  return {
    topic: header(DEAD_LETTER_HEADERS.topic),
    partition: Number(header(DEAD_LETTER_HEADERS.partition)),
    offset: Number(header(DEAD_LETTER_HEADERS.offset)),
    cause: header(DEAD_LETTER_HEADERS.message),
    original: plainValue(value),
  };
}

/** Any channel's name will do, because the topic of a channel that was removed can still be read. */
function topicNamed(name: string): TopicBase {
  const topic = allTopics([name.slice(name.indexOf('.') + 1)]).find((known) => known.name === name);
  if (topic) return topic;
  const names = [...INBOUND, ...outboundTopics(['<channel>']), deadLettersTopic].map((known) => known.name);
  throw wrongUsage(`there is no topic called ${JSON.stringify(name)}; try ${names.join(', ')}`);
}

function isPublic(topic: TopicBase): topic is Topic<unknown> {
  return 'key' in topic;
}

function isPacked(topic: TopicBase): topic is PackedTopic<unknown> {
  return 'codec' in topic;
}

function unpack({ codec, shape }: PackedTopic<unknown>, record: LogRecord): Json[] {
  const values: Json[] = [];
  for (const pack = new PackReader(codec, record); !pack.done; ) values.push(toJson(shape, pack.next()));
  return values;
}

/** Text stays text. Anything else, Avro included, is base64. */
function plainValue(bytes: Buffer | null): Json {
  if (bytes === null) return null;
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : { base64: bytes.toString('base64') };
}
