import fc from 'fast-check';
import { LEADER_EPOCH } from './batch-format';
import { positionAfter, Records, readBatches, sealBatches } from './record-batch';

const seal = (records, baseOffset = 0, producer = undefined) =>
  Buffer.concat(sealBatches(records, { baseOffset, timestamp: 1_800_000_000_000, producer }));
const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
const anyRecord = fc.record({
  key: fc.option(fc.oneof(fc.string({ maxLength: 90, size: 'max' }), fc.string({ unit: 'binary' }), bytes)),
  value: fc.option(bytes),
  cut: fc.nat(250),
  headers: fc.array(fc.tuple(fc.string({ unit: 'binary' }), fc.option(bytes)), { maxLength: 2 }),
});

test('records come back as they were added, from any offset', () => {
  fc.assert(
    fc.property(fc.array(anyRecord, { minLength: 1 }), fc.nat(2 ** 31 - 1), fc.nat(3), (added, seed, skip) => {
      const base = seed * 1000;
      const records = new Records();
      for (const { key, value, cut, headers } of added) records.add(key, value, cut, headers);
      const page = readBatches(seal(records, base), base + skip);
      expect(page.next).toBe(base + Math.max(added.length, skip));
      expect(page.records.map((r) => [r.offset, r.timestamp, r.key, r.value, r.headers, r.fault])).toEqual(
        added
          .map(({ key, value, cut, headers }, index) => [
            base + index,
            1_800_000_000_000,
            key === null ? null : Buffer.from(key),
            value?.subarray(0, cut) ?? null,
            headers,
            null,
          ])
          .slice(skip),
      );
    }),
    { seed: 1 },
  );
});

test('many records are split into batches that a broker accepts, with sequences that wrap', () => {
  const records = new Records();
  for (let i = 0; i < 20_000; i++) records.add(`key-${i}`, Buffer.alloc(100));
  const producer = { id: 7, epoch: 1, sequence: 2 ** 31 - 1 };
  const batches = sealBatches(records, { baseOffset: 5, timestamp: 1, producer });
  expect(batches.map((batch) => batch.length < 1_000_000)).toEqual([true, true, true]);
  expect(batches[1].readInt32BE(53)).toBe(batches[0].readInt32BE(57) - 1);
  const all = Buffer.concat(batches);
  expect([records.count, records.byteLength, positionAfter(all, 0).next]).toEqual([
    20_000,
    all.length - 3 * 61,
    20_005,
  ]);
  expect(readBatches(all, 0).records.every((r, i) => r.offset === i + 5 && `${r.key}` === `key-${i}`)).toBe(true);
});

test('a page ends where the leader epoch changes', () => {
  const bytes = Buffer.concat(
    [3, 3, 5].map((epoch, baseOffset) => {
      const [batch] = sealBatches(new Records().add(null, null), { baseOffset, timestamp: 0 });
      batch.writeInt32BE(epoch, LEADER_EPOCH);
      return batch;
    }),
  );
  expect([readBatches(bytes, 0), readBatches(bytes, 2), positionAfter(bytes, 0)]).toMatchObject([
    { records: [{ offset: 0 }, { offset: 1 }], next: 2, epoch: 3 },
    { records: [{ offset: 2 }], next: 3, epoch: 5 },
    { next: 3, epoch: 5 },
  ]);
});
