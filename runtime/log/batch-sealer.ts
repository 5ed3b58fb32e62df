import { crc32c } from '@node-rs/crc32';
import * as batch from './batch-format';
import { compressed } from './compression';
import type { BatchBody, Records } from './records';

export type BatchStamp = Readonly<{
  /** The first record's offset. Kafka assigns its own, so a producer gives 0. */
  baseOffset: number;
  timestamp: number;
  /** Makes the batch part of this producer's transaction. `sequence` is the first record's. */
  producer?: Readonly<{ id: number; epoch: number; sequence: number }>;
  compress?: boolean;
}>;

/** Sequence numbers start again from 0 after the largest 32-bit integer. */
export function sequenceAfter(sequence: number, count: number): number {
  return (sequence + count) % 2 ** 31;
}

/** Whole v2 batches with consecutive offsets and sequences. The records are copied and can be sealed again. */
export function sealBatches(records: Records, stamp: BatchStamp): Buffer[] {
  let before = 0;
  return records.bodies().map((plain) => {
    const body = stamp.compress ? compressed(plain) : plain;
    const producer = stamp.producer && { ...stamp.producer, sequence: sequenceAfter(stamp.producer.sequence, before) };
    const header = headerOf(body, { baseOffset: stamp.baseOffset + before, timestamp: stamp.timestamp, producer });
    before += body.count;
    return Buffer.concat([header, body.bytes]);
  });
}

/** The bytes that make a batch when the body follows them. */
export function headerOf(body: BatchBody, { baseOffset, timestamp, producer }: BatchStamp): Buffer {
  const target = Buffer.allocUnsafe(batch.HEADER_BYTES);
  batch.writeInt64(target, baseOffset, batch.BASE_OFFSET);
  target.writeInt32BE(target.length + body.bytes.length - batch.LEADER_EPOCH, batch.LENGTH);
  target.writeInt32BE(-1, batch.LEADER_EPOCH);
  target[batch.MAGIC] = 2;
  target.writeInt16BE((producer ? batch.TRANSACTIONAL : 0) | (body.codec ?? 0), batch.ATTRIBUTES);
  target.writeInt32BE(body.count - 1, batch.LAST_OFFSET_DELTA);
  batch.writeInt64(target, timestamp, batch.BASE_TIMESTAMP);
  batch.writeInt64(target, timestamp, batch.MAX_TIMESTAMP);
  batch.writeInt64(target, producer?.id ?? -1, batch.PRODUCER_ID);
  target.writeInt16BE(producer?.epoch ?? -1, batch.PRODUCER_EPOCH);
  target.writeInt32BE(producer?.sequence ?? -1, batch.BASE_SEQUENCE);
  target.writeInt32BE(body.count, batch.RECORD_COUNT);
  target.writeUInt32BE(crc32c(body.bytes, crc32c(target.subarray(batch.ATTRIBUTES))), batch.CRC);
  return target;
}
