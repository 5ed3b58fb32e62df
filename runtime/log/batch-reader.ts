import { crc32c } from '@node-rs/crc32';
import { messageOf } from '../errors';
import * as format from './batch-format';
import { decompress } from './decompression';
import { FieldReader, faultRecord, type LogRecord, type Page, StoredRecord } from './log-record';

const MAX_BATCH_RECORDS = 1_000_000;
const MAX_RECORD_HEADERS = 100_000;
/** A page ends once its compressed batches have grown to this, so that a small fetch cannot fill the memory. */
const PAGE_INFLATED_BYTES = 2 * 1024 * 1024;

export type AbortedTransaction = Readonly<{ producerId: number; firstOffset: number }>;

/**
 * The committed records from offset `from` on, in bytes that hold batches back to back. A partial batch at the end is
 * ignored. A new leader epoch or compressed batches may end the page early; call again from its `next` for the rest.
 */
export function readBatches(bytes: Buffer, from: number, aborted: readonly AbortedTransaction[] = []): Page {
  const records: LogRecord[] = [];
  const isHidden = hiddenBatches(aborted);
  let next = from;
  let epoch: number | undefined;
  let inflated = 0;
  for (let batch = batchAt(bytes, 0); batch && inflated < PAGE_INFLATED_BYTES; batch = batchAfter(bytes, batch)) {
    const start = next;
    if (start > from && epochOf(batch) !== epoch) break;
    next = endOf(batch, start);
    // The filter must see every batch, even those that an earlier page has covered.
    const hidden = isHidden(batch);
    if (next === start) continue;
    epoch = epochOf(batch);
    const before = records.length;
    try {
      verify(batch);
      if (!hidden) inflated += readRecords(batch, start, next, records);
    } catch (error) {
      records.length = before;
      const offset = Math.max(format.readInt64(batch, format.BASE_OFFSET), start);
      const timestamp = isV2(batch) ? format.readInt64(batch, format.MAX_TIMESTAMP) : 0;
      const fault = `the batch at offsets ${offset} to ${next - 1} cannot be read: ${messageOf(error)}`;
      records.push(faultRecord(batch, offset, timestamp, fault));
      // The failed attempt may have been costly, and the next batch may be the same.
      break;
    }
  }
  return { records, next, epoch };
}

/** Where reading resumes after all of the whole batches in these bytes. It reads only their headers. */
export function positionAfter(bytes: Buffer, from: number): Omit<Page, 'records'> {
  let next = from;
  let epoch: number | undefined;
  for (let batch = batchAt(bytes, 0); batch; batch = batchAfter(bytes, batch)) {
    next = endOf(batch, next);
    epoch = epochOf(batch);
  }
  return { next, epoch };
}

function batchAt(bytes: Buffer, at: number): Buffer | null {
  if (at + format.LEADER_EPOCH > bytes.length) return null;
  const end = at + format.LEADER_EPOCH + bytes.readUInt32BE(at + format.LENGTH);
  return end > bytes.length ? null : bytes.subarray(at, end);
}

function batchAfter(bytes: Buffer, batch: Buffer): Buffer | null {
  return batchAt(bytes, batch.byteOffset - bytes.byteOffset + batch.length);
}

function isV2(batch: Buffer): boolean {
  return batch.length >= format.HEADER_BYTES && batch[format.MAGIC] === 2;
}

/** The epoch of the leader that appended the batch, if it recorded one. */
function epochOf(batch: Buffer): number | undefined {
  const epoch = isV2(batch) ? batch.readInt32BE(format.LEADER_EPOCH) : -1;
  return epoch < 0 ? undefined : epoch;
}

function isIntact(batch: Buffer): boolean {
  return crc32c(batch.subarray(format.ATTRIBUTES)) === batch.readUInt32BE(format.CRC);
}

function verify(batch: Buffer): void {
  if (!isV2(batch)) throw new Error('it is not in record format 2');
  if (!isIntact(batch)) throw new Error('its checksum is wrong');
}

/** The position after a batch, for a reader that has reached `position`. */
function endOf(batch: Buffer, position: number): number {
  const base = format.readInt64(batch, format.BASE_OFFSET);
  if (!isV2(batch)) return Math.max(base + 1, position);
  const span = batch.readInt32BE(format.LAST_OFFSET_DELTA) + 1;
  const count = batch.readInt32BE(format.RECORD_COUNT);
  // Compaction leaves fewer records than offsets. If damage did, the smaller number cannot skip a later batch.
  const trusted = span === count || isIntact(batch) ? span : Math.min(span >>> 0, count >>> 0);
  return Math.max(base + Math.max(trusted, 1), position);
}

/** Picks out markers and the batches of aborted transactions. It must be shown the batches in order. */
function hiddenBatches(aborted: readonly AbortedTransaction[]): (batch: Buffer) => boolean {
  // A broker lists aborted transactions by where they end, and they are needed by where they start.
  const waiting = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  return (batch) => {
    const attributes = isV2(batch) ? batch.readInt16BE(format.ATTRIBUTES) : 0;
    if (!(attributes & (format.TRANSACTIONAL | format.CONTROL))) return false;
    const base = format.readInt64(batch, format.BASE_OFFSET);
    for (let first = waiting.at(-1); first && first.firstOffset <= base; first = waiting.at(-1)) {
      aborting.add(first.producerId);
      waiting.pop();
    }
    const producerId = format.readInt64(batch, format.PRODUCER_ID);
    if (!(attributes & format.CONTROL)) return aborting.has(producerId);
    // A producer has one transaction open at a time, so its next marker is the one that ends the aborted one.
    aborting.delete(producerId);
    return true;
  };
}

/** Appends the batch's records between two offsets, and returns how many bytes had to be decompressed. */
function readRecords(batch: Buffer, from: number, end: number, records: LogRecord[]): number {
  const count = batch.readUInt32BE(format.RECORD_COUNT);
  if (count === 0) return 0;
  if (count > MAX_BATCH_RECORDS) throw new Error(`it has ${count} records, and the limit is ${MAX_BATCH_RECORDS}`);
  const attributes = batch.readInt16BE(format.ATTRIBUTES);
  const codec = attributes & format.CODEC_MASK;
  const bytes = codec === 0 ? batch : decompress(codec, batch.subarray(format.HEADER_BYTES));
  const reader = new FieldReader(bytes, codec === 0 ? format.HEADER_BYTES : 0);
  const baseOffset = format.readInt64(batch, format.BASE_OFFSET);
  const appendTime = (attributes & format.LOG_APPEND_TIME) !== 0;
  const baseTime = format.readInt64(batch, appendTime ? format.MAX_TIMESTAMP : format.BASE_TIMESTAMP);

  let previous = baseOffset - 1;
  for (let i = 0; i < count; i++) {
    const recordEnd = reader.varint() + reader.at;
    reader.at++;
    const timeDelta = reader.varint();
    const offset = baseOffset + reader.varint();
    if (offset <= previous || offset >= end) throw new Error('its offsets are out of order');
    previous = offset;
    const keyAt = reader.at;
    reader.skipField();
    const valueLength = reader.skipField();
    const valueEnd = reader.at;
    // Headers are checked now so that reading them later cannot fail.
    const headers = reader.varint();
    if (headers < 0 || headers > MAX_RECORD_HEADERS) throw new Error(`a record says that it has ${headers} headers`);
    for (let field = 0; field < headers * 2; field++) reader.skipField();
    if (reader.at !== recordEnd) throw new Error("a record's length does not match its fields");
    if (offset < from) continue;
    const timestamp = appendTime ? baseTime : baseTime + timeDelta;
    const valueStart = valueEnd - Math.max(valueLength, 0);
    records.push(new StoredRecord(offset, timestamp, bytes, keyAt, valueStart, valueEnd, valueLength >= 0));
  }
  if (reader.at !== bytes.length) throw new Error('bytes follow its last record');
  return codec === 0 ? 0 : bytes.length;
}
