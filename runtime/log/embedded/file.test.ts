import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { eventually } from '../../../test/support/eventually';
import { storedTexts, textRecords } from '../../../test/support/log-contract';
import { FORMAT_LEVEL } from '../../codec/format-level';
import { Sqlite } from '../../sqlite';
import { systemClock } from '../../time/clock';
import type { Log } from '../log';
import { openEmbeddedLog } from '.';

const at = { topic: 'events', partition: 0 };
const spec = (group, address) => ({
  group,
  topics: ['events'],
  tasks: 1,
  address,
  preferred: [],
  onTasks: async () => {},
});
let directory: string;
let file: string;
let logs: Log[];

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'stockline-'));
  file = join(directory, 'log.sqlite');
  logs = [];
});
afterEach(async () => {
  await Promise.all(logs.map((log) => log.close()));
  rmSync(directory, { recursive: true });
});

async function open(prefix = '', path = file) {
  const log = openEmbeddedLog({ file: path, prefix, clock: systemClock });
  logs.push(log);
  await log.ensureTopics([{ name: 'events', partitions: 1, config: {} }], { dryRun: false });
  return log;
}

/** Joins a group, and then appends 0, 1, 2 and so on for ever, printing each number once it is acknowledged. */
const APPENDER = `
  const { openEmbeddedLog } = require('./index.ts');
  const { Records } = require('../records.ts');
  const log = openEmbeddedLog({ file: process.argv[1], prefix: '', clock: require('../../time/clock.ts').systemClock });
  log.join({ ...${JSON.stringify(spec('ledger', 'child:1'))}, onTasks: async () => {} });
  (async () => {
    for (let count = 0; ; count++) {
      await log.append([{ topic: 'events', partition: 0, records: new Records().add(null, Buffer.from('' + count)) }]);
      console.log('' + count);
    }
  })();`;

test('a process holds its group and is heard appending; once killed, it has lost nothing and holds nothing', async () => {
  const log = await open();
  let heard = 0;
  const cursor = log.follow({ ...at, offset: 0 }, () => {
    heard = cursor.take()?.next ?? heard;
  });
  const child = spawn(process.execPath, ['--import', 'tsx', '-e', APPENDER, file], {
    cwd: __dirname,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const acknowledged = [];
  createInterface(child.stdout).on('line', (line) => acknowledged.push(line));
  try {
    await eventually(() => expect(Math.min(heard, acknowledged.length)).toBeGreaterThan(20));
    expect(await log.members('ledger')).toEqual([{ address: 'child:1', tasks: [0], formatLevel: FORMAT_LEVEL }]);
    expect(() => log.join(spec('ledger', 'parent:1'))).toThrow(/another process is already running ledger/);
  } finally {
    child.kill('SIGKILL');
    await once(child, 'close');
  }

  expect((await storedTexts(await open(), at)).slice(0, acknowledged.length)).toEqual(acknowledged);
  expect(await log.members('ledger')).toEqual([]);
  log.join(spec('ledger', 'parent:1'));
  await eventually(async () =>
    expect(await log.members('ledger')).toEqual([{ address: 'parent:1', tasks: [0], formatLevel: FORMAT_LEVEL }]),
  );
});

test('processes may run different groups, and fence each other', async () => {
  const [run, connector] = [await open(), await open()];
  run.join(spec('ledger', 'run:1'));
  connector.join(spec('connector', 'connector:1'));
  await eventually(async () =>
    expect(await run.members('connector')).toEqual([{ address: 'connector:1', tasks: [0], formatLevel: FORMAT_LEVEL }]),
  );

  const [older, newer] = [await run.openWriter('one'), await connector.openWriter('one')];
  // These two share a transaction, and only the first is refused.
  const together = [
    older.commit([{ ...at, records: textRecords('zombie') }]),
    run.append([{ ...at, records: textRecords('a') }]),
  ];
  expect(await Promise.allSettled(together)).toMatchObject([{ reason: { code: 'fenced' } }, { status: 'fulfilled' }]);
  await newer.commit([{ ...at, records: textRecords('b') }]);
  expect(await storedTexts(run, at)).toEqual(['a', 'b']);
});

test('prefixes and files keep topics of one name apart', async () => {
  const all = [await open('a.'), await open('b.'), await open('a.', join(directory, 'other', 'log.sqlite'))];
  await all[0].append([{ ...at, records: textRecords('only a') }]);
  expect(await Promise.all(all.map((log) => storedTexts(log, at)))).toEqual([['only a'], [], []]);
  const ids = await Promise.all(all.map(async (log) => (await log.describe(['events'])).get('events').id));
  expect(new Set(ids).size).toBe(3);
});

test('a file of a later format, or of another kind, is refused', async () => {
  new Sqlite(file).exec('PRAGMA user_version = 2').close();
  await expect(open()).rejects.toThrow(/it has format 2.*upgrade Stockline/);
  writeFileSync(file, 'not a database'.repeat(100));
  await expect(open()).rejects.toMatchObject({ code: 'misconfigured', message: expect.stringContaining(file) });
});

test('records are stored compressed, and still read a bounded page at a time', async () => {
  const log = await open();
  const texts = Array.from({ length: 3000 }, (_, index) => `${index} `.padEnd(1000, 'x'));
  await log.append([{ ...at, records: textRecords(...texts) }]);
  const database = new Sqlite(file);
  expect(database.prepare('SELECT total(length(bytes)) FROM batches').pluck().get()).toBeLessThan(300_000);
  database.close();
  const cursor = log.follow({ ...at, offset: 0 }, () => {});
  expect(cursor.take().records.length).toBeLessThan(1000);
  cursor.close();
  expect(await storedTexts(log, at)).toEqual(texts);
});
