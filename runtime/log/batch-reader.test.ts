import { gzipSync } from 'node:zlib';
import { crc32c } from '@node-rs/crc32';
import fc from 'fast-check';
import { compressFrameSync } from 'lz4-napi';
import snappy from 'snappyjs';
import * as format from './batch-format';
import { headerOf } from './batch-sealer';
import { MAX_INFLATED_BYTES } from './decompression';
import { positionAfter, Records, readBatches } from './record-batch';
import { joinBodies } from './records';

const bodyOf = (...texts) =>
  texts
    .reduce((records, text) => records.add('k', Buffer.from(text), undefined, [['h', null]]), new Records())
    .bodies()[0];

function batch(baseOffset, body, { attributes = 0, producer = -1, edit = (_bytes) => {} } = {}) {
  const header = headerOf(body, { baseOffset, timestamp: 1000, producer: { id: producer, epoch: 0, sequence: 0 } });
  const bytes = Buffer.concat([header, body.bytes]);
  bytes.writeInt16BE(attributes, format.ATTRIBUTES);
  edit(bytes);
  bytes.writeUInt32BE(crc32c(bytes.subarray(format.ATTRIBUTES)), format.CRC);
  return bytes;
}

/** Reads as a cursor does, page after page. */
function readAll(bytes, from = 0, aborted = []) {
  const records = [];
  for (let next = from; next < positionAfter(bytes, from).next; ) {
    const page = readBatches(bytes, next, aborted);
    expect(page.next).toBeGreaterThan(next);
    records.push(...page.records);
    next = page.next;
  }
  return records;
}
const texts = (...args) => readAll(...args).map(({ value, fault }) => fault ?? String(value));

const u32 = (value) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
const xerial = (...blocks) =>
  Buffer.concat([Buffer.from('\x82SNAPPY\0', 'latin1'), u32(1), u32(1), ...blocks.flatMap((b) => [u32(b.length), b])]);
const zstdBlock = (type, size, last, content) =>
  Buffer.concat([
    u32((size << 3) | (type << 1) | last)
      .reverse()
      .subarray(0, 3),
    content,
  ]);
const zstd = (windowLog, ...blocks) =>
  Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]), ...blocks]);
const CODECS = [
  ['gzip', 1, gzipSync],
  ['raw snappy', 2, snappy.compress],
  ['framed snappy', 2, (bytes) => xerial(snappy.compress(bytes.subarray(0, 9)), snappy.compress(bytes.subarray(9)))],
  ['lz4', 3, compressFrameSync],
  ['zstd', 4, (bytes) => zstd(17, zstdBlock(0, bytes.length, 1, bytes))],
];

test.each(CODECS)('%s is read', (_name, attributes, compress) => {
  const body = bodyOf('one', 'two');
  expect(texts(batch(0, { ...body, bytes: compress(body.bytes) }, { attributes }))).toEqual(['one', 'two']);
});

const zeros = () => Buffer.alloc(MAX_INFLATED_BYTES + 1);
const runs = (count, size) =>
  Array.from({ length: count }, (_, i) => zstdBlock(1, size, +(i === count - 1), Buffer.of(0)));
test.each([
  ['gzip', 1, () => gzipSync(zeros(), { level: 1 }), /larger than/],
  ['snappy', 2, () => Buffer.from([0xff, 0xff, 0xff, 0xff, 0x07]), /too big/],
  ['lz4', 3, () => compressFrameSync(zeros()), /more than/],
  ['zstd', 4, () => zstd(17, ...runs(600, 2 ** 17)), /more than/],
  ['a zstd window', 4, () => zstd(30, ...runs(1, 1)), /more than/],
  ['zstd blocks', 4, () => zstd(27, ...runs(100_000, 1)), /so many blocks/],
])('a batch that is too large in %s is one fault, and the next batch is read', (_name, attributes, make, why) => {
  const bytes = Buffer.concat([batch(0, { bytes: make(), count: 3 }, { attributes }), batch(3, bodyOf('next'))]);
  expect(texts(bytes)).toEqual([expect.stringMatching(why), 'next']);
});

test('a damaged batch is one fault with its bytes, even when the damage is in its last offset', () => {
  const damaged = batch(4, bodyOf('a', 'b'));
  damaged[format.LAST_OFFSET_DELTA] = 0x7f;
  expect(readAll(Buffer.concat([damaged, batch(6, bodyOf('c'))]), 4)).toMatchObject([
    { offset: 4, value: damaged, fault: 'the batch at offsets 4 to 5 cannot be read: its checksum is wrong' },
    { offset: 6, fault: null },
  ]);
});

test('a batch that compaction emptied moves the position on, and a partial batch does not', () => {
  const edit = (bytes) => bytes.writeInt32BE(9, format.LAST_OFFSET_DELTA);
  const empty = batch(0, { bytes: Buffer.alloc(0), count: 0 }, { edit });
  const bytes = Buffer.concat([empty, batch(10, bodyOf('cut')).subarray(0, -1)]);
  expect([readBatches(bytes, 0), positionAfter(bytes, 0).next]).toEqual([{ records: [], next: 10 }, 10]);
});

test("with LogAppendTime, a record has the broker's time", () => {
  const edit = (bytes) => format.writeInt64(bytes, 2000, format.MAX_TIMESTAMP);
  const times = [0, format.LOG_APPEND_TIME].map((attributes) => readAll(batch(0, bodyOf('a'), { attributes, edit })));
  expect(times.flat().map(({ timestamp }) => timestamp)).toEqual([1000, 2000]);
});

test('joined batches read as one', () => {
  const values = Array.from({ length: 200 }, (_, i) => 'x'.repeat(i));
  const joined = joinBodies([bodyOf(...values.slice(0, 70)), ...values.slice(70).map((value) => bodyOf(value))]);
  expect(joined).toEqual(bodyOf(...values));
});

test('of any interleaving of transactions, exactly the committed records are read', () => {
  const step = fc.tuple(fc.nat(2), fc.constantFrom('write', 'write', 'commit', 'abort'));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), fc.nat(20), fc.nat(20), (steps, fetchFrom, skip) => {
      const open = [[], [], []];
      const [batches, committed, aborted] = [[], [], []];
      for (const [producer, action] of [...steps, [0, 'commit'], [1, 'abort'], [2, 'abort']]) {
        const offset = batches.length;
        const attributes = format.TRANSACTIONAL | (action === 'write' ? 0 : format.CONTROL);
        batches.push(batch(offset, bodyOf(String(offset)), { attributes, producer }));
        if (action === 'write') open[producer].push(offset);
        else if (action === 'commit') committed.push(...open[producer].splice(0));
        else {
          const [firstOffset] = open[producer].splice(0);
          if (firstOffset !== undefined && offset >= fetchFrom) aborted.push({ producerId: producer, firstOffset });
        }
      }
      const from = fetchFrom + skip;
      expect(texts(Buffer.concat(batches.slice(fetchFrom)), from, aborted).map(Number)).toEqual(
        committed.filter((offset) => offset >= from).sort((a, b) => a - b),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('whatever is inside a batch, it is read or is one fault, and reading never throws or stalls', () => {
  const codec = fc.constantFrom(['none', 0, (bytes) => bytes], ...CODECS);
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0x7f, 0x80, 0xff))), {
    maxLength: 4,
  });
  const spoil = (bytes, changes, from = 0) => {
    for (const [at, byte] of changes) bytes[from + (at % (bytes.length - from))] = byte;
    return bytes;
  };
  const outcomes = new Set();
  fc.assert(
    fc.property(codec, edits, edits, ([, attributes, compress], inner, outer) => {
      const body = bodyOf('alpha', 'beta beta beta beta', '');
      const edit = (bytes) => spoil(bytes, outer, format.ATTRIBUTES);
      const bytes = batch(0, { ...body, bytes: compress(spoil(body.bytes, inner)) }, { attributes, edit });
      const records = readAll(bytes).map(({ offset, key, value, headers, fault }) => ({
        offset,
        key,
        value,
        headers,
        fault,
      }));
      const faulty = records.some(({ fault }) => fault);
      outcomes.add(faulty);
      expect(records.length).toBeLessThanOrEqual(faulty ? 1 : 3);
      expect(records.filter(({ offset }, i) => offset <= (records[i - 1]?.offset ?? -1))).toEqual([]);
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(outcomes).toEqual(new Set([true, false]));
});
