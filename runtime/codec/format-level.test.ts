import { Records } from '../log/record-batch';
import { JournalWriter } from '../store/journal-writer';
import { RowCache } from '../store/row-cache';
import { Store } from '../store/store';
import { table } from '../table';
import { ByteReader, ByteWriter } from './bytes';
import { codec } from './codec';
import { FORMAT_LEVEL } from './format-level';
import { PackReader, PackWriter } from './pack';
import { added, changed, integer, list, record, text, variants } from './shape';

const before = record('Bin', { name: text, weight: integer });
const grams = changed(2, {
  before: integer,
  after: record('Weight', { grams: integer }),
  upgrade: (kilos) => ({ grams: kilos * 1000 }),
  downgrade: ({ grams }) => Math.floor(grams / 1000),
});
const after = record('Bin', { name: text, tags: added(2, list(text), []), weight: grams });
const bin = { name: 'A1', tags: ['cold'], weight: { grams: 2500 } };
const binAtLevelOne = { name: 'A1', tags: [], weight: { grams: 2000 } };

function bytesOf(shape, value, level) {
  const out = new ByteWriter();
  codec(shape).write(out, value, level);
  return out.view();
}

test('below its level a change writes what the older release wrote', () => {
  expect(bytesOf(list(after), [bin, bin], 1)).toEqual(
    bytesOf(list(before), Array(2).fill({ name: 'A1', weight: 2 }), 1),
  );
});

test('old bytes are upgraded as they are read, and no two rows share a fallback', () => {
  const bins = codec(list(after)).read(new ByteReader(bytesOf(list(after), [bin, bin], 1)), 1);
  expect(bins).toEqual([binAtLevelOne, binAtLevelOne]);
  expect(bins[0].tags).not.toBe(bins[1].tags);
});

test('rows of both levels lie side by side, even when one is copied under the other', () => {
  const bins = table('bins', after, { expiresAt: () => 5 });
  const cache = new RowCache(0);
  const store = Store.create({ path: null, journalId: 'j', journalStart: 0, tables: [bins], cache });
  const apply = (level, write) => {
    const writer = new JournalWriter(level);
    write(writer);
    for (const { value } of writer.finish()) store.apply('bins', value, 1, value.length, 0);
    cache.shrink();
  };
  apply(1, (writer) => writer.put(bins, 'old', bin));
  apply(2, (writer) => writer.put(bins, 'new', bin));
  apply(2, (writer) => writer.copy('bins', 'copy', store.table(bins).saved.get('old')));
  expect(store.table(bins).scan({ limit: 9 }, 0)).toEqual([
    ['copy', binAtLevelOne],
    ['new', bin],
    ['old', binAtLevelOne],
  ]);
});

describe('a pack', () => {
  const messages = codec(variants({ stored: { bin: after } }));
  function packed(formatLevel, of = messages, message: unknown = { type: 'stored', bin }) {
    let bytes;
    const sink = {
      add: (_key, value, length) => {
        bytes = Buffer.from(value.subarray(0, length));
        return new Records();
      },
    };
    const writer = new PackWriter(of, { source: '', settingsVersion: 0, formatLevel }, sink);
    writer.add(message, 0, 0);
    writer.seal();
    return { offset: 7, fault: null, bytes, valueStart: 0, valueEnd: bytes.length };
  }

  test('is read at its own level', () => {
    expect([1, 2].map((level) => new PackReader(messages, packed(level)).next().bin)).toEqual([binAtLevelOne, bin]);
  });

  test('from a later release is refused with the way out', () => {
    expect(() => new PackReader(messages, packed(FORMAT_LEVEL + 1))).toThrow(
      /offset 7: it has format \d+.*upgrade Stockline/,
    );
  });

  test('names a case that this release lacks', () => {
    const record = packed(2, codec(variants({ stored: {}, emptied: {} })), { type: 'emptied' });
    expect(() => new PackReader(messages, record).next()).toThrow('this release knows no case 1 at format level 2');
  });
});
