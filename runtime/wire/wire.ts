import type { Headers, LogRecord, Records } from '../log/record-batch';
import type { Topic } from '../topic';

/** Turns the values of public topics into bytes and back: Avro through the schema registry, or JSON. */
export interface Wire {
  decoder<T>(topic: Topic<T>): Decoder<T>;
  /**
   * Call it for each batch, because a schema's id may change. Fails with `unavailable` while the registry lacks the
   * schema, or if it has been down since before the first call.
   */
  encoder<T>(topic: Topic<T>): Promise<Encoder<T>>;
  /**
   * An Avro value as its producer wrote it, unchecked, for a person to read. Null if it is not Avro, or its schema is
   * unknown. Throws `bad_record` if the bytes do not fit the schema.
   */
  avroAsJson(record: LogRecord): Promise<string | null>;
  /** Registers the schemas that the registry lacks, if there is one. Returns a sentence for each. */
  register(topics: readonly Topic<unknown>[], options: { dryRun: boolean }): Promise<string[]>;
}

export interface Decoder<T> {
  /** Fetches the writer schemas that these records name. An outage is `unavailable`, and never the record's fault. */
  prepare(records: readonly LogRecord[]): Promise<void>;
  /** Reads and checks a record that was prepared. Throws `bad_record`, with a cause that its producer can act on. */
  decode(record: LogRecord): T;
}

export interface Encoder<T> {
  /** Adds the value under the topic's key. */
  add(records: Records, value: T, headers?: Headers): void;
}

export function isInbound(topic: Topic<unknown>): boolean {
  return topic.reader !== null;
}
