import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply } from '../../client/admin/apply';
import { Sandbox } from '../../sandbox/sandbox';
import { FIXTURES, unpackData } from '../../test/formats/fixture-files';
import { EVENING, standing } from '../../test/support/trading-day';
import { cachePath, moveOldCaches } from './cache-folder';

let dataDir: string;
beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'stockline-'));
  unpackData(join(FIXTURES, '0.2.0', 'data'), dataDir);
});
afterEach(() => rmSync(dataDir, { recursive: true }));

async function runAll() {
  const sandbox = new Sandbox({ now: EVENING, dataDir });
  await sandbox.run(apply(sandbox.connection, null));
  await sandbox.startAll();
  return standing(sandbox).finally(() => sandbox.close());
}

test("0.2.0's data directory is left with the log and one folder, which may be deleted", async () => {
  const before = await runAll();
  expect(readdirSync(dataDir).filter((name) => !name.startsWith('log.sqlite'))).toEqual(['cache']);
  rmSync(join(dataDir, 'cache'), { recursive: true });
  expect(await runAll()).toEqual(before);
});

test("history files are moved as they are, and a folder with a user's files stays", () => {
  const history = readFileSync(join(dataDir, 'changelog', '1.sqlite'));
  mkdirSync(join(dataDir, 'gateway'));
  writeFileSync(join(dataDir, 'gateway', 'notes.txt'), '');
  moveOldCaches(dataDir, ['changelog', 'gateway']);
  expect(readFileSync(cachePath(dataDir, 'changelog', 1))).toEqual(history);
  expect(readdirSync(join(dataDir, 'gateway'))).toEqual(['notes.txt']);
});
