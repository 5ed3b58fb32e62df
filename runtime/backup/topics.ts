import { codec } from '../codec/codec';
import { FORMAT_LEVEL } from '../codec/format-level';
import { PackReader } from '../codec/pack';
import { bytes, list, optional, record, text } from '../codec/shape';
import type { LogAccess } from '../log/log';
import { partitionFor } from '../log/partitioner';
import { partitionsOf } from '../log/partitions';
import { type Range, rangesOf, readRanges } from '../log/ranges';
import type { LogRecord } from '../log/record-batch';
import { Writes } from '../log/writes';
import { Packs } from '../stages/message-sender';
import type { PackedTopic } from '../topic';
import { type BackupReader, type BackupWriter, eachItem, framesOf, Section } from './frames';
import type { Target } from './restore-rows';

export const copiedRecordShape = record('CopiedRecord', {
  key: optional(bytes),
  value: optional(bytes),
  headers: list(record('Header', { name: text, value: optional(bytes) })),
});
const copiedRecord = codec(copiedRecordShape);

/** Saves the records of a topic that has one partition, as they are. */
export async function saveRecords(
  file: BackupWriter,
  source: LogAccess,
  range: Range,
  wanted: (record: LogRecord) => boolean = () => true,
): Promise<void> {
  const section = new Section(file, { kind: 'records', topic: range.topic });
  for await (const { records } of readRanges(source, [range])) {
    for (const { key, value, headers } of records.filter(wanted)) {
      copiedRecord.write(section.next(), { key, value, headers: headers.map(([name, value]) => ({ name, value })) });
    }
  }
  section.end();
}

/** A second run writes the records again, so the topic's readers must drop repeats. */
export async function restoreRecords(file: BackupReader, topic: string, { log }: LogAccess): Promise<void> {
  for (const frame of framesOf(file, 'records', topic)) {
    const writes = new Writes();
    eachItem(frame, (input) => {
      const { key, value, headers } = copiedRecord.read(input);
      const pairs = headers.map(({ name, value }) => [name, value] as const);
      writes.to(topic, 0).add(key, value, undefined, pairs);
    });
    await log.append(writes.list());
  }
}

export async function savePacks(file: BackupWriter, source: LogAccess, range: Range): Promise<void> {
  const section = new Section(file, { kind: 'packs', topic: range.topic });
  for await (const { records } of readRanges(source, [range])) {
    for (const { value, fault, offset } of records) {
      if (fault !== null || !value) throw new Error(`cannot read ${range.topic} at offset ${offset}: ${fault}`);
      section.next().bytes(value);
    }
  }
  section.end();
}

/** Writes a packed topic again, in order for each key. It skips as many values as an interrupted run has left there. */
export async function restorePacks<T>(
  file: BackupReader,
  packed: PackedTopic<T>,
  keyOf: (value: T) => string,
  { connection, writer }: Target<unknown>,
): Promise<void> {
  const partitions = await partitionsOf(connection.log, packed.name);
  let written = await countValues(connection, packed);
  for (const frame of framesOf(file, 'packs', packed.name)) {
    const writes = new Writes();
    const packs = new Packs(writes, { source: '', settingsVersion: 0, formatLevel: FORMAT_LEVEL });
    eachItem(frame, (input) => {
      const bytes = input.bytes();
      const whole = { offset: 0, fault: null, bytes, valueStart: 0, valueEnd: bytes.length };
      for (const pack = new PackReader(packed.codec, whole); !pack.done; ) {
        const value = pack.next();
        if (written-- <= 0) packs.to(packed, partitionFor(keyOf(value), partitions)).add(value, 0, pack.loggedAt);
      }
    });
    packs.seal();
    if (writes.list().length > 0) await writer.commit(writes.list());
  }
}

async function countValues(source: LogAccess, packed: PackedTopic<unknown>): Promise<number> {
  let count = 0;
  for await (const { records } of readRanges(source, await rangesOf(source, [packed.name]))) {
    for (const record of records)
      for (const pack = new PackReader(packed.codec, record); !pack.done; count++) pack.next();
  }
  return count;
}
