import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os, { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { integer, optional, record, text } from '../codec/shape';
import { BatchRows } from '../processor/batch-rows';
import { Sqlite } from '../sqlite';
import { table } from '../table';
import { Compaction } from './compaction';
import { JournalWriter } from './journal-writer';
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
  time = { now: 0 };
  path = join(folder, 'rows.sqlite');

  constructor(cacheChunks = 2) {
    rmSync(this.path, { force: true });
    this.cache = new RowCache(cacheChunks * CHUNK_BYTES);
    this.open();
  }

  open(journalId = 'journal') {
    const journal = { start: this.start, end: this.journal.length };
    this.store = Store.open({ path: this.path, journalId, journal, tables: [things], cache: this.cache });
    this.replayedFrom = Math.max(this.store.file.checkpoint, this.start);
    for (let offset = this.replayedFrom; offset < journal.end; offset++) this.apply(offset);
    this.rows = new BatchRows(this.store.table(things), this.time);
    this.compaction = null;
  }

  apply(offset) {
    const { table, value } = this.journal[offset];
    this.store.apply(table, value, 1, value.length, offset);
    this.cache.shrink();
  }

  commit() {
    const writer = new JournalWriter();
    this.rows.drain(writer);
    const changes = writer.finish();
    this.store.now = this.time.now;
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

  restart({ discard }) {
    this.store.close({ discard });
    this.open();
  }
}

test('it behaves as a sorted map through evictions, compactions, trims, restarts and lost files', () => {
  const key = fc.oneof(fc.nat(40).map(String), fc.constantFrom('', '\u{1F600}', '\uFFFD', 'é'));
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
  fc.assert(
    fc.property(fc.array(step, { minLength: 200, maxLength: 300 }), (steps) => {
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
          if ('discard' in step) rig.restart(step);
          expect([...model.keys()].map((key) => rig.rows.get(key)?.note)).toEqual(
            [...model.values()].map(({ note }) => note),
          );
        }
      }
      rig.commit();
      rig.restart({ discard: true });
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

test('the journal follows the size of the live rows, however many have expired', () => {
  const rig = new Rig();
  for (rig.time.now = 0; rig.time.now < 2000; rig.time.now++) {
    rig.rows.put(`id${rig.time.now}`, thing('x'.repeat(4000), { expires: rig.time.now + 50 }));
    rig.commit();
  }
  const keptBytes = rig.journal.slice(rig.start).reduce((sum, { value }) => sum + value.length, 0);
  expect(keptBytes).toBeLessThan(5 * 50 * 4000);
  rig.restart({ discard: true });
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

  test('spares the replay of what it holds', () => {
    rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([2, thing('note a')]);
  });

  test("is not used with another journal's id", () => {
    rig.journal = [];
    rig.open('another');
    expect(rig.rows.get('a')).toBeUndefined();
  });

  test('is rebuilt when it is not a database any more', () => {
    writeFileSync(rig.path, readFileSync(rig.path).fill(0x55, 0, 5000));
    rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([0, thing('note a')]);
  });

  test("is rebuilt when a row's bytes have changed", () => {
    writeFileSync(rig.path, readFileSync(rig.path, 'latin1').replace('note a', 'note z'), 'latin1');
    rig.open();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([0, thing('note a')]);
  });

  test('does not return a row that is damaged while it is in use', () => {
    rig.open();
    rig.store.db.exec("UPDATE rows_things SET value = CAST(replace(value, 'note a', 'note z') AS BLOB)");
    expect(() => rig.rows.get('a')).toThrow('fails its checksum');
  });

  test('is rebuilt after the machine has restarted, which may have lost some of its pages', () => {
    const uptime = jest.spyOn(os, 'uptime').mockReturnValue(os.uptime() - 30);
    rig.open();
    uptime.mockRestore();
    expect([rig.replayedFrom, rig.rows.get('a')]).toEqual([0, thing('note a')]);
  });

  test('is rebuilt after a kill in the middle of a write, and not after one between writes', () => {
    rig.open();
    let during;
    rig.store.save(() => {
      during = readFileSync(rig.path);
      return 0;
    });
    const replayedFrom = [during, readFileSync(rig.path)].map((left) => {
      rig.store.close({ discard: true });
      writeFileSync(rig.path, left);
      rig.open();
      return rig.replayedFrom;
    });
    expect(replayedFrom).toEqual([0, 2]);
  });

  test('is replaced when a stalled process still holds its lock', () => {
    const stalled = new Sqlite(rig.path);
    stalled.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
    rig.open();
    stalled.close();
    expect(rig.rows.get('a')).toEqual(thing('note a'));
  });
});
