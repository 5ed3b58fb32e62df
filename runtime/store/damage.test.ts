import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { integer } from '../codec/shape';
import { table } from '../table';
import { systemClock } from '../time/clock';
import { isDamage } from './cache-file';
import { JournalWriter } from './journal-writer';
import { RowCache } from './row-cache';
import { SqliteTable } from './sqlite-table';
import { Store } from './store';

const timers = table('timers', integer, { dueAt: (at) => at });
const rows = Array.from({ length: 12 }, (_, n): [string, number] => [`key-${10 + n}`, 1_800_000_000_000 + n]);
const sound = { replayPoint: 77, found: rows, due: rows.slice(0, 6).map(([key]) => key) };
const folder = mkdtempSync(join(tmpdir(), 'stockline-'));
const path = join(folder, 'rows.sqlite');
afterAll(() => rmSync(folder, { recursive: true }));

const options = (cache = new RowCache(0)) => ({ path, journalId: 'j', journalStart: 0, tables: [timers], cache });

async function soundFile(): Promise<Buffer> {
  const cache = new RowCache(0);
  const store = Store.create(options(cache));
  const writer = new JournalWriter();
  for (const [key, row] of rows) writer.put(timers, key, row);
  for (const { value } of writer.finish()) store.apply(timers.name, value, 1, value.length, 77);
  store.noteCommit(77, 1);
  cache.shrink();
  await store.seal(0, systemClock);
  return readFileSync(path);
}

/** `rebuilt` if the store would go back to the journal, and otherwise all that it serves. */
async function served() {
  const store = await Store.open(options(), systemClock);
  try {
    if (store.file.commitHash === null) return 'rebuilt';
    const stored = store.table(timers);
    const found = rows.map(([key]) => [key, stored.get(key, 0)]);
    const due = stored.due(rows[5][1], 100);
    store.save(() => 0);
    store.check();
    return { replayPoint: store.file.replayPoint, found, due };
  } catch (error) {
    if (isDamage(error)) return 'rebuilt';
    throw error;
  } finally {
    store.close({ discard: true });
  }
}

test('a sealed file is not read row by row', async () => {
  await soundFile();
  const load = jest.spyOn(SqliteTable.prototype, 'load');
  expect([await served(), load.mock.calls]).toEqual([sound, []]);
  load.mockRestore();
});

test('a file with a flipped bit is rebuilt, or serves just what it did before, whatever its seal says', async () => {
  const file = await soundFile();
  const seal = readFileSync(`${path}-seal`);
  rmSync(`${path}-seal`);
  expect(await served()).toEqual(sound);
  const inUse = [...file.keys()].filter((at) => file[at] !== 0);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...inUse), fc.nat(7), async (at, bit) => {
      const flipped = Buffer.from(file);
      flipped[at] ^= 1 << bit;
      writeFileSync(path, flipped);
      if (bit % 2 === 0) writeFileSync(`${path}-seal`, seal);
      expect(['rebuilt', sound]).toContainEqual(await served());
    }),
    { seed: 1, numRuns: 500 },
  );
});
