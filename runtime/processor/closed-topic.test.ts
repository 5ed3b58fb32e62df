import fc from 'fast-check';
import { integer, optional, record, text } from '../codec/shape';
import { openEmbeddedLog } from '../log/embedded';
import { Compaction } from '../store/compaction';
import { JournalWriter } from '../store/journal-writer';
import { CHUNK_BYTES } from '../store/memtable';
import { RowCache } from '../store/row-cache';
import { Store } from '../store/store';
import { table } from '../table';
import { systemClock } from '../time/clock';
import { closedTopic, journalTopic } from '../topic';
import {
  BOOKKEEPING,
  CLOSED_COPIES_KEY,
  closedCopiesTable,
  NO_PROGRESS,
  PROGRESS_KEY,
  progressTable,
} from './bookkeeping';
import { ClosedCopier } from './closed-copier';
import { Journal } from './journal';
import { Replay } from './replay';

const shape = record('Thing', { note: text, expires: optional(integer) });
const things = table('things', shape, { expiresAt: (row) => row.expires, closes: true });
const [JOURNAL, CLOSED] = [journalTopic('s', 'fixed'), closedTopic('s')].map(({ name }) => ({
  topic: name,
  partition: 0,
}));
const KEYS = [...'abcdefgh'];
const OPEN_ROW = ['open', { note: 'x'.repeat(9000), expires: null }];

/** One partition and three replicas, whose caches differ in size so that they save different versions of a row. */
class Rig {
  log = openEmbeddedLog({ file: null, prefix: '', clock: systemClock });
  replicas = [0, 2, 50].map((chunks) => ({ cache: new RowCache(chunks * CHUNK_BYTES), replay: null }));
  owner;
  journal;
  now = 0;
  commits = 0;
  formatLevel = 2;

  async start() {
    const specs = [JOURNAL, CLOSED].map(({ topic }) => ({ name: topic, partitions: 1, config: {} }));
    await this.log.ensureTopics(specs, { dryRun: false });
    await this.moveTo(0);
  }

  async catchUp(replica, { wiped = false } = {}) {
    const [{ start, end }, closed] = await this.log.bounds([JOURNAL, CLOSED]);
    const source = { log: this.log, clock: systemClock, cache: replica.cache };
    const resumed = !wiped && replica.replay?.again(start);
    if (!resumed) replica.replay?.store.close({ discard: true });
    const options = { path: null, journalId: 'j', journalStart: start, tables: [...BOOKKEEPING, things], ...source };
    const replay = resumed || new Replay(source, Store.create(options), JOURNAL);
    replica.replay = replay;
    replay.store.now = this.now;
    if (replay.needsClosed) await replay.readClosed({ ...CLOSED, ...closed }, 'j');
    await replay.upTo(end);
    replay.checkHead({});
    return { replay, start, end, source };
  }

  async follow(index) {
    if (this.replicas[index] === this.owner) return;
    const { replay } = await this.catchUp(this.replicas[index]);
    const tidying = Compaction.ofStandby(replay.store, replay.progress?.completeFrom ?? 0, replay.closedCopies.upTo);
    while (!tidying.done) tidying.tidy(3);
  }

  async moveTo(index, options = {}) {
    this.owner = this.replicas[index];
    const { replay, source, ...bounds } = await this.catchUp(this.owner, options);
    const copier = await ClosedCopier.open(source, CLOSED, 'j', replay.closedCopies);
    const { completeFrom } = replay.progress ?? NO_PROGRESS;
    this.journal = new Journal({ ...JOURNAL, ...bounds, id: 'j' }, replay.store, copier, completeFrom, 1);
  }

  async commit(rows = [], idle = true) {
    const { journal, formatLevel } = this;
    journal.startCompactionIfWorthwhile({ idle, formatLevel });
    const writer = new JournalWriter(formatLevel);
    const commit = formatLevel >= 2 ? ++this.commits : 0;
    writer.put(progressTable, PROGRESS_KEY, { ...NO_PROGRESS, commit, completeFrom: journal.completeFrom });
    const { unstored } = journal.closed;
    if (unstored) writer.put(closedCopiesTable, CLOSED_COPIES_KEY, unstored);
    for (const [key, row] of rows) writer.put(things, key, row);
    const changed = 1 + Number(!!unstored) + rows.length;
    const { writes, committed } = journal.prepare(writer.finish(), changed, { expiryTime: this.now, formatLevel });
    committed(await (await this.log.openWriter('w')).commit(writes));
    this.owner.cache.shrink();
    await this.log.trim(journal.starts);
  }

  async finishCompaction(idle = true) {
    do await this.commit([], idle);
    while (this.journal.needsCommit);
  }

  get stored() {
    return this.journal.store.table(things);
  }
}

test('rows that close, open again, go and expire read the same on every replica, and after any restore', async () => {
  const change = fc.record({
    key: fc.constantFrom(...KEYS),
    size: fc.constantFrom(1, 9000, 40_000),
    life: fc.constantFrom('deleted', null, 2, 5, 100),
    idle: fc.boolean(),
  });
  const step = fc.oneof(
    { weight: 8, arbitrary: change },
    { weight: 4, arbitrary: fc.record({ compact: fc.boolean() }) },
    { weight: 2, arbitrary: fc.record({ follow: fc.nat(2) }) },
    { weight: 2, arbitrary: fc.record({ moveTo: fc.nat(2), wiped: fc.boolean() }) },
    { weight: 2, arbitrary: fc.constant({ tick: true }) },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 60 }), fc.nat(12), async (steps, raisedAt) => {
      const rig = new Rig();
      await rig.start();
      const model = new Map();
      const isLive = (row) => row && (row.expires ?? Infinity) > rig.now;
      const brief = (row) => (isLive(row) ? row.note.slice(0, 3) : undefined);
      for (const [index, step] of [...steps, { moveTo: 0, wiped: true }].entries()) {
        rig.formatLevel = index < raisedAt ? 1 : 2;
        if ('key' in step) {
          const { key, size, life, idle } = step;
          const note = String(index).padEnd(3 + size);
          model.set(key, life === 'deleted' ? undefined : { note, expires: life && rig.now + life });
          await rig.commit([[key, model.get(key)]], idle);
        } else if ('compact' in step) await rig.finishCompaction(step.compact);
        else if ('follow' in step) await rig.follow(step.follow);
        else if ('moveTo' in step) await rig.moveTo(step.moveTo, step);
        else rig.now++;
        expect(KEYS.map((key) => brief(rig.stored.get(key, rig.now)))).toEqual(
          KEYS.map((key) => brief(model.get(key))),
        );
      }
      const open = rig.stored.scan({ limit: 100 }, rig.now).map(([key]) => key);
      const closed = [...rig.stored.closedKeys()].filter((key) => rig.stored.get(key, rig.now));
      expect([...open, ...closed].sort()).toEqual(KEYS.filter((key) => isLive(model.get(key))));
      await rig.log.close();
    }),
    { seed: 18, numRuns: 100 },
  );
});

test('each closed row is copied once, however many compactions follow, and all of them go once they expire', async () => {
  const rig = new Rig();
  await rig.start();
  for (let round = 0; round < 4; round++) {
    const rows = Array.from({ length: 3000 }, (_, n) => [`${round}-${n}`, { note: 'x', expires: 10 }]);
    for (const changes of [rows, [OPEN_ROW]]) {
      await rig.commit(changes);
      await rig.finishCompaction();
    }
  }
  await rig.moveTo(1);
  const { closed } = rig.stored;
  const blocks = Array.from({ length: closed.end - closed.first }, (_, n) => closed.entries(closed.first + n));
  expect(blocks.flat()).toHaveLength(12_000);
  expect(blocks.flat().filter(([key]) => rig.stored.get(key, 0)?.note !== 'x')).toEqual([]);

  rig.now = 10;
  await rig.commit([OPEN_ROW]);
  await rig.finishCompaction();
  const [{ start, end }] = await rig.log.bounds([CLOSED]);
  expect([end - start, closed.end - closed.first]).toEqual([0, 0]);
  await rig.log.close();
});
