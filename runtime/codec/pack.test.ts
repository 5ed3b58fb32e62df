import fc from 'fast-check';
import { damaged } from '../../test/support/damaged-bytes';
import { codec } from './codec';
import { PackReader, PackWriter } from './pack';
import { bytes, integer, list, optional, text, time, variants } from './shape';

const messages = codec(
  variants({ note: { words: optional(text), at: time }, lines: { units: list(integer), blob: bytes } }),
);
const message = fc.oneof(
  fc.record({ type: fc.constant('note'), words: fc.option(fc.string({ maxLength: 9000, size: 'max' })), at: fc.nat() }),
  fc.record({ type: fc.constant('lines'), units: fc.array(fc.integer()), blob: fc.constant(Buffer.from('abc')) }),
);

function write(sent): Buffer[] {
  const packs = [];
  const records = { add: (_key, value, length) => packs.push(Buffer.from(value.subarray(0, length))) };
  const writer = new PackWriter(messages, { source: 'orders-3', settingsVersion: 2, formatLevel: 1 }, records);
  for (const { value, sequence, loggedAt } of sent) writer.add(value, sequence, loggedAt);
  writer.seal();
  return packs;
}

/** A record is a view of a whole fetch, so the pack is given neighbours. */
function read(pack: Buffer, neighbour = 0) {
  const fetched = Buffer.concat([Buffer.alloc(8, neighbour), pack, Buffer.alloc(300, neighbour)]);
  const record = { offset: 0, fault: null, bytes: fetched, valueStart: 8, valueEnd: 8 + pack.length };
  const found = [];
  for (const reader = new PackReader(messages, record); !reader.done; ) {
    found.push({ value: reader.next(), sequence: reader.sequence, loggedAt: reader.loggedAt });
    if (found.length > pack.length) throw new Error('the reader is going round in circles');
  }
  return found;
}

test('messages come back in order, with their sequences and times, however they are split into packs', () => {
  const sent = fc.array(fc.record({ value: message, sequence: fc.nat(3), loggedAt: fc.nat() }), { maxLength: 40 });
  fc.assert(
    fc.property(sent, (all) => {
      expect(write(all).flatMap((pack) => read(pack))).toEqual(all);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a damaged pack is read or refused, and never borrows from its neighbours or stalls', () => {
  const values = [
    { type: 'note', words: 'hello', at: 1_800_000_000_000 },
    { type: 'lines', units: [1, -200, 3], blob: Buffer.from('abc') },
    { type: 'note', words: null, at: 5 },
  ];
  const [sound] = write(values.map((value, sequence) => ({ value, sequence, loggedAt: 1000 })));
  const outcome = (pack, neighbour) => {
    try {
      return read(pack, neighbour);
    } catch (error) {
      expect(error.name).toMatch(/^(Range|Stockline)Error$/);
      return 'refused';
    }
  };
  fc.assert(
    fc.property(damaged(sound), (pack) => {
      expect(outcome(pack, 1)).toEqual(outcome(pack, 2));
    }),
    { seed: 2, numRuns: 3000 },
  );
});
