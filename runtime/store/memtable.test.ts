import fc from 'fast-check';
import { damaged } from '../../test/support/damaged-bytes';
import { integer } from '../codec/shape';
import { table } from '../table';
import { JournalWriter } from './journal-writer';
import { CHUNK_BYTES, Memtable } from './memtable';

const timers = table('timers', integer, { dueAt: (at) => at, expiresAt: (at) => at + 1 });

/** A chunk is used again, so what lies beyond the record is whatever was there before. */
function entriesOf(record: Buffer, leftover: number) {
  const memtable = new Memtable({ take: () => Buffer.alloc(CHUNK_BYTES, leftover) });
  try {
    memtable.append(record, 0, record.length, 7);
  } catch (error) {
    expect(error.name).toBe('RangeError');
    return 'refused';
  }
  const entries = [];
  memtable.save(Infinity, 0, ({ key, bytes, start, end }) => entries.push([key, bytes.toString('hex', start, end)]));
  return entries;
}

test('a damaged journal record is read or refused, and never borrows from other bytes or stalls', () => {
  const writer = new JournalWriter();
  writer.put(timers, 'first', 1_800_000_000_000);
  writer.put(timers, 'deleted', undefined);
  writer.put(timers, 'Größe', 3);
  const sound = writer.finish()[0].value.subarray(1);
  expect(entriesOf(sound, 0)).toEqual(['first', 'deleted', 'Größe'].map((key) => [key, expect.any(String)]));
  fc.assert(
    fc.property(damaged(sound), (record) => {
      expect(entriesOf(record, 0)).toEqual(entriesOf(record, 2));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
