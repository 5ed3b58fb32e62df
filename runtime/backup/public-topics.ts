import type { ByteReader } from '../codec/bytes';
import { codec } from '../codec/codec';
import { hasCode } from '../errors';
import type { Writer } from '../log/log';
import { partitionFor } from '../log/partitioner';
import { type Range, rangesOf, readRanges } from '../log/ranges';
import type { LogRecord } from '../log/record-batch';
import { Writes } from '../log/writes';
import type { Connection } from '../service';
import type { Topic } from '../topic';
import { toJson } from '../wire';
import { checker } from '../wire/check';
import { type BackupReader, type BackupWriter, eachItem, type Label, Section } from './frames';
import { isRestored, ORIGIN_HEADER, originOf } from './origin';

export type Published<T> = Readonly<{ value: T; record: LogRecord; range: Range }>;

/** The values in some ranges of a public topic, without the records that Stockline did not write. */
export async function* readValues<T>(
  connection: Connection,
  topic: Topic<T>,
  ranges: readonly Range[],
): AsyncGenerator<Published<T>> {
  const decoder = connection.wire.decoder(topic);
  for await (const { records, ...range } of readRanges(connection, ranges)) {
    await decoder.prepare(records);
    for (const record of records) {
      try {
        yield { value: decoder.decode(record), record, range };
      } catch (error) {
        if (!hasCode(error, 'bad_record') || record.fault !== null) throw error;
        connection.logger.warn({ topic: topic.name, offset: record.offset, cause: error.message }, 'skipped a record');
      }
    }
  }
}

/**
 * Saves values as JSON, because the new log may use another encoding and the topic's shape may gain fields. `classify`
 * says whether a value's reader has read it, or that the value is to be left out.
 */
export async function saveValues<T>(
  file: BackupWriter,
  connection: Connection,
  topic: Topic<T>,
  ranges: readonly Range[],
  classify: (published: Published<T>) => 'read' | 'unread' | null = () => 'read',
): Promise<void> {
  const read = new Section(file, { kind: 'values', topic: topic.name, unread: false });
  const unread = new Section(file, { kind: 'values', topic: topic.name, unread: true });
  for await (const published of readValues(connection, topic, ranges)) {
    const kind = classify(published);
    if (kind === null) continue;
    const out = { read, unread }[kind].next();
    out.text(originOf(published.record, published.range));
    out.text(JSON.stringify(toJson(topic.shape, published.value)));
  }
  read.end();
  unread.end();
}

/**
 * Writes the values that had been read, calls `beforeUnread`, and writes the rest. It skips as many as an interrupted
 * run has left. A topic that has been in use is newer than the backup, so it is left as it is, and the answer is false.
 */
export async function restoreValues<T>(
  file: BackupReader,
  topic: Topic<T>,
  { connection, writer }: Readonly<{ connection: Connection; writer: Writer }>,
  beforeUnread: () => Promise<void> = async () => {},
): Promise<boolean> {
  const ranges = await rangesOf(connection, [topic.name]);
  let written = 0;
  if (ranges.some(({ start }) => start > 0)) return false;
  for await (const { records } of readRanges(connection, ranges)) {
    if (!records.every(isRestored)) return false;
    written += records.length;
  }
  for (const unread of [false, true]) {
    if (unread && written <= 0) await beforeUnread();
    for (const frame of file.frames()) {
      const readItem = itemReader(file, frame.label, topic, unread);
      if (!readItem) continue;
      const [encoder, writes] = [await connection.wire.encoder(topic), new Writes()];
      eachItem(frame, (input) => {
        const { origin, value } = readItem(input);
        if (written-- > 0) return;
        const partition = partitionFor(topic.key(value) ?? '', ranges.length);
        encoder.add(writes.to(topic.name, partition), value, [[ORIGIN_HEADER, Buffer.from(origin)]]);
      });
      if (writes.list().length > 0) await writer.commit(writes.list());
    }
  }
  return true;
}

type ItemReader<T> = (input: ByteReader) => Readonly<{ origin: string; value: T }>;

/** Null for a frame that holds something else. */
function itemReader<T>(file: BackupReader, label: Label, topic: Topic<T>, unread: boolean): ItemReader<T> | null {
  if (label.kind === 'values' && label.topic === topic.name && label.unread === unread) {
    const check = checker(topic.shape, { numericTimes: false, textLimits: false });
    return (input) => ({ origin: input.text(), value: check(JSON.parse(input.text())) });
  }
  if (label.kind !== 'notifications' || label.kind !== topic.name || !unread) return null;
  const packed = codec(topic.shape);
  return (input) => ({ origin: '', value: packed.read(input, file.formatLevel) });
}
