import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { integer, optional, record, text } from '../codec/shape';
import { BatchRows } from '../processor/batch-rows';
import { Sqlite } from '../sqlite';
import { table } from '../table';
import { systemClock } from '../time/clock';
import { Compaction } from './compaction';
import { JournalWriter } from './journal-writer';
import { hashKey } from './key-filter';
import { CHUNK_BYTES } from './memtable';
import { RowCache } from './row-cache';
import { Store } from './store';

const things = table('things', record('Thing', { note: text, due: optional(integer), expires: optional(integer) }), {
  dueAt: (row) => row.due,
  expiresAt: (row) => row.expires,
});
const thing = (note, more = {}) => ({ note, due: null, expires: null, ...more });

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'store-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

/** A store with a journal in an array, driven the way a partition drives it. */
class Rig {
  journal = [];
  start = 0;
  time = { expiryTime: 0 };
  path = join(folder, 'rows.sqlite');

  constructor(cacheChunks = 2) {
    this.cache = new RowCache(cacheChunks * CHUNK_BYTES);
    this.replayInto(Store.create(this.options('journal')));
  }

  options(journalId) {
    return { path: this.path, journalId, journalStart: this.start, tables: [things], cache: this.cache };
  }

  async open(journalId = 'journal') {
    this.replayInto(await Store.open(this.options(journalId), systemClock));
  }

  replayInto(store) {
    this.store = store;
    this.kept = store.file.commitHash !== null;
    this.replayedFrom = store.file.replayPoint;
    for (let offset = this.replayedFrom; offset < this.journal.length; offset++) this.apply(offset);
    this.rows = new BatchRows(this.store.table(things), this.time);
    this.compaction = null;
  }

  apply(offset) {
    const { table, value } = this.journal[offset];
    this.store.apply(table, value, 1, value.length, offset);
    this.store.noteCommit(offset, offset);
    this.cache.shrink();
  }

  commit() {
    const writer = new JournalWriter();
    this.rows.drain(writer);
    const changes = writer.finish();
    this.store.now = this.time.expiryTime;
    this.journal.push(...(this.compaction?.slice(7) ?? []));
    for (const change of changes) this.apply(this.journal.push(change) - 1);
    if (this.compaction?.done) {
      this.compaction.finish();
      this.start = this.compaction.from;
      this.compaction = null;
    }
    this.compaction ??= Compaction.whenWorthwhile(this.store, this.start, 1, this.journal.length % 3 === 0);
    this.store.check();
  }

  async restart({ discard }) {
    const saved = this.store.files.rows.prepare('SELECT 1 FROM state').get();
    this.store.close({ discard });
    await this.open();
    // A sound file must pass its check.
    if (!discard && saved) expect(this.kept).toBe(true);
  }
}

test('it behaves as a sorted map through evictions, compactions, trims, restarts and lost files', async () => {
  const key = fc.oneof(fc.nat(40).map(String), fc.constantFrom('', '\u{1F600}', '\uFFFD', 'é', 'a\0b', '"\\'));
  const step = fc.oneof(
    {
      weight: 12,
      arbitrary: fc.record({
        put: key,
        size: fc.constantFrom(1, 3000, 9000, 70_000),
        due: fc.option(fc.nat(9), { freq: 2 }),
      }),
    },
    { weight: 3, arbitrary: fc.record({ remove: key }) },
    { weight: 8, arbitrary: fc.constant({ commit: true }) },
    { weight: 1, arbitrary: fc.record({ discard: fc.boolean() }) },
    {
      weight: 1,
      arbitrary: fc.record({
        prefix: fc.constantFrom('', '1'),
        after: fc.option(key),
        limit: fc.integer({ min: 1, max: 50 }),
      }),
    },
  );
  const inOrder = (rows) => [...rows].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  let trims = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 200, maxLength: 300 }), async (steps) => {
      const rig = new Rig();
      const model = new Map();
      for (const [index, step] of steps.entries()) {
        if ('put' in step) {
          model.set(step.put, thing(`${index}`.padEnd(step.size), { due: step.due }));
          rig.rows.put(step.put, model.get(step.put));
        } else if ('remove' in step) {
          model.delete(step.remove);
          rig.rows.delete(step.remove);
        } else if ('limit' in step) {
          const later = (key) => step.after === null || Buffer.compare(Buffer.from(key), Buffer.from(step.after)) > 0;
          const wanted = inOrder(model).filter(([key]) => key.startsWith(step.prefix) && later(key));
          expect(rig.rows.scan(step)).toEqual(wanted.slice(0, step.limit));
        } else {
          rig.commit();
          if ('discard' in step) await rig.restart(step);
          expect([...model.keys()].map((key) => rig.rows.get(key)?.note)).toEqual(
            [...model.values()].map(({ note }) => note),
          );
        }
      }
      rig.commit();
      await rig.restart({ discard: true });
      expect(rig.rows.scan({ limit: 100 })).toEqual(inOrder(model));
      const due = inOrder(model).filter(([, row]) => row.due !== null && row.due <= 5);
      expect(rig.rows.stored.due(5, 100)).toEqual(due.sort(([, a], [, b]) => a.due - b.due).map(([key]) => key));
      rig.store.close({ discard: true });
      trims += Math.sign(rig.start);
    }),
    { seed: 3, numRuns: 8 },
  );
  expect(trims).toBeGreaterThan(5);
});

test('many small rows survive the growing and shrinking of the index', () => {
  const rig = new Rig(4);
  for (let round = 0; round < 30; round++) {
    for (let n = 0; n < 2000; n++)
      rig.rows.put(`k${(round * 1500 + n) % 30_000}`, thing(`${(round * 1500 + n) % 30_000}`));
    rig.commit();
  }
  const wrong = Array.from({ length: 30_000 }, (_, n) => n).filter((n) => rig.rows.get(`k${n}`)?.note !== `${n}`);
  expect(wrong).toEqual([]);
});

test('the journal follows the size of the live rows, however many have expired', async () => {
  const rig = new Rig();
  for (rig.time.expiryTime = 0; rig.time.expiryTime < 2000; rig.time.expiryTime++) {
    rig.rows.put(`id${rig.time.expiryTime}`, thing('x'.repeat(4000), { expires: rig.time.expiryTime + 50 }));
    rig.commit();
  }
  const keptBytes = rig.journal.slice(rig.start).reduce((sum, { value }) => sum + value.length, 0);
  expect(keptBytes).toBeLessThan(5 * 50 * 4000);
  await rig.restart({ discard: true });
  expect([rig.rows.get('id1950'), rig.rows.scan({ limit: 2000 }).length]).toEqual([undefined, 49]);
});

describe('a file that holds saved rows', () => {
  let rig;
  beforeEach(() => {
    rig = new Rig();
    for (const name of ['a', 'b', 'c']) {
      rig.rows.put(name, thing(`note ${name}`));
      rig.commit();
    }
    rig.rows.scan({ limit: 1 });
    rig.store.close({ discard: false });
  });

  test('spares the replay of what it holds', async () => {
    await rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([2, thing('note a')]);
  });

  test("is not used with another journal's id", async () => {
    rig.journal = [];
    await rig.open('another');
    expect(rig.rows.get('a')).toBeUndefined();
  });

  test('is rebuilt when it is not a database any more', async () => {
    writeFileSync(rig.path, readFileSync(rig.path).fill(0x55, 0, 5000));
    await rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([0, thing('note a')]);
  });

  test("is rebuilt when a row's bytes have changed", async () => {
    writeFileSync(rig.path, readFileSync(rig.path, 'latin1').replace('note a', 'note z'), 'latin1');
    await rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([0, thing('note a')]);
  });

  test('does not return a row that is damaged while it is in use', async () => {
    await rig.open();
    rig.store.files.rows.exec("UPDATE rows_things SET value = CAST(replace(value, 'note a', 'note z') AS BLOB)");
    expect(() => rig.rows.get('a')).toThrow('fails its checksum');
  });

  test.each([
    [
      'an older version of a row is put back',
      (db, old) => db.prepare("UPDATE rows_things SET value = ? WHERE key = 'a'").run(old),
    ],
    [
      'a deleted row is put back',
      (db, _, deleted) => db.prepare("INSERT INTO rows_things VALUES ('b', ?, NULL)").run(deleted),
    ],
    ['a row is missing', (db) => db.exec("DELETE FROM rows_things WHERE key = 'c'")],
  ])('is rebuilt when %s', async (_, harm) => {
    await rig.open();
    const [old, deleted] = rig.store.files.rows.prepare('SELECT value FROM rows_things').pluck().all();
    rig.rows.put('a', thing('newer'));
    rig.rows.delete('b');
    rig.commit();
    const rows = rig.rows.scan({ limit: 9 });
    rig.store.close({ discard: false });
    const db = new Sqlite(rig.path);
    harm(db, old, deleted);
    db.close();
    await rig.open();
    expect([rig.replayedFrom, rig.rows.scan({ limit: 9 })]).toEqual([0, rows]);
  });

  test('is rebuilt after a kill in the middle of a write, and not after one between writes', async () => {
    await rig.open();
    let during;
    rig.store.save(() => {
      during = readFileSync(rig.path);
      return 0;
    });
    const replayedFrom = [];
    for (const left of [during, readFileSync(rig.path)]) {
      rig.store.close({ discard: true });
      writeFileSync(rig.path, left);
      await rig.open();
      replayedFrom.push(rig.replayedFrom);
    }
    expect(replayedFrom).toEqual([0, 2]);
  });

  test('is replaced when a stalled process still holds its lock', async () => {
    const stalled = new Sqlite(rig.path);
    stalled.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
    await rig.open();
    stalled.close();
    expect(rig.rows.get('a')).toEqual(thing('note a'));
  });
});

test('a large file is checked while other work goes on', async () => {
  const rig = new Rig();
  for (let n = 0; n < 30_000; n++) rig.rows.put(`k${n}`, thing('x'.repeat(200), { due: n }));
  rig.commit();
  rig.rows.scan({ limit: 1 });
  let turns = 0;
  const countTurns = () => {
    turns++;
    ticker = setImmediate(countTurns);
  };
  let ticker = setImmediate(countTurns);
  await rig.restart({ discard: false });
  clearImmediate(ticker);
  expect(rig.store.file.commitHash).not.toBeNull();
  expect(rig.replayedFrom).toBe(rig.journal.length - 1);
  expect(turns).toBeGreaterThan(30);

  // Only SQLite's own check reads the index of due times.
  const root = rig.store.files.rows
    .prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'due_things'")
    .pluck()
    .get();
  rig.store.close({ discard: false });
  writeFileSync(rig.path, readFileSync(rig.path).fill(0x55, root * 4096 - 40, root * 4096));
  await rig.open();
  expect(rig.replayedFrom).toBe(0);
});

test('a commit that is applied again, as at a takeover, is still replayed after a crash', async () => {
  const rig = new Rig(100);
  for (const key of ['first', 'second']) {
    rig.rows.put(key, thing(key.repeat(8000)));
    rig.commit();
  }
  rig.apply(0);
  rig.apply(1);
  rig.store.table(things).saveOneChunk();
  await rig.restart({ discard: false });
  expect(rig.rows.get('first')).toEqual(thing('first'.repeat(8000)));
});

test('a compaction replaces a crowded key filter with one that has every row, those saved meanwhile too', () => {
  const rig = new Rig(0);
  for (const key of 'cdefghijklmnop') rig.rows.put(key, thing(key));
  rig.commit();
  const { saved } = rig.store.table(things);
  for (let n = 0; n < 200_000; n++) saved.keys.add(hashKey(`gone ${n}`));
  rig.compaction = Compaction.ofEverything(rig.store);
  rig.commit();
  rig.rows.put('a', thing('a'));
  while (saved.keys.isCrowded) rig.commit();
  expect([...'acdefghijklmnop'].filter((key) => !saved.get(key))).toEqual([]);
});
