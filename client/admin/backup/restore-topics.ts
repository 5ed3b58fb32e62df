import { codec } from '../../../runtime/codec/codec';
import { FORMAT_LEVEL } from '../../../runtime/codec/format-level';
import { PackReader } from '../../../runtime/codec/pack';
import { partitionFor } from '../../../runtime/log/partitioner';
import { partitionsOf } from '../../../runtime/log/partitions';
import { readAll } from '../../../runtime/log/read';
import { Writes } from '../../../runtime/log/writes';
import type { Connection } from '../../../runtime/service';
import { Packs } from '../../../runtime/stages/message-sender';
import type { PackedTopic } from '../../../runtime/topic';
import { notifications } from '../../../schemas/topics/outbound';
import { copiedRecord, eachItem, type Label } from './contents';
import type { FileReader } from './file';
import type { Target } from './restore-rows';

/** Writes a packed topic again, in order for each key. It skips as many values as an interrupted run has left there. */
export async function restorePackedTopic<T>(
  file: FileReader<Label>,
  packed: PackedTopic<T>,
  keyOf: (value: T) => string,
  { connection, writer }: Target,
): Promise<void> {
  const partitions = await partitionsOf(connection.log, packed.name);
  let written = await countValues(connection, packed, partitions);
  for (const frame of file.frames()) {
    if (frame.label.kind !== 'packs' || frame.label.topic !== packed.name) continue;
    const writes = new Writes();
    const packs = new Packs(writes, { source: '', settingsVersion: 0, formatLevel: FORMAT_LEVEL });
    eachItem(frame, (input) => {
      const bytes = input.bytes();
      const pack = new PackReader(packed.codec, {
        offset: 0,
        fault: null,
        bytes,
        valueStart: 0,
        valueEnd: bytes.length,
      });
      while (!pack.done) {
        const value = pack.next();
        if (written-- <= 0) packs.to(packed, partitionFor(keyOf(value), partitions)).add(value, 0, pack.loggedAt);
      }
    });
    packs.seal();
    if (writes.list().length > 0) await writer.commit(writes.list());
  }
}

/** The readers of these topics drop repeats, so a second run may write them again. */
export async function restoreLetters(file: FileReader<Label>, { log, wire }: Connection): Promise<void> {
  for (const frame of file.frames()) {
    const { label } = frame;
    const writes = new Writes();
    if (label.kind === 'records') {
      eachItem(frame, (input) => {
        const { key, value, headers } = copiedRecord.read(input);
        const pairs = headers.map(({ name, value }) => [name, value] as const);
        writes.to(label.topic, 0).add(key, value, undefined, pairs);
      });
    } else if (label.kind === 'notifications') {
      const [encoder, packed] = [await wire.encoder(notifications), codec(notifications.shape)];
      eachItem(frame, (input) => encoder.add(writes.to(notifications.name, 0), packed.read(input, file.formatLevel)));
    } else continue;
    await log.append(writes.list());
  }
}

async function countValues(connection: Connection, packed: PackedTopic<unknown>, partitions: number): Promise<number> {
  let count = 0;
  for (let partition = 0; partition < partitions; partition++) {
    for await (const { records } of readAll(connection, packed.name, partition)) {
      for (const record of records)
        for (const pack = new PackReader(packed.codec, record); !pack.done; count++) pack.next();
    }
  }
  return count;
}
