import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { storedRecords } from '../../../test/support/log-contract';
import { VirtualClock } from '../../time/virtual-clock';
import type { Log } from '../log';
import { Records } from '../record-batch';
import { openEmbeddedLog } from '.';
import { CLEAN_EVERY_MS } from './cleaner';

const at = { topic: 'events', partition: 0 };
let directory: string;
let clock: VirtualClock;
let log: Log;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'stockline-'));
  clock = new VirtualClock(0);
  log = openEmbeddedLog({ file: join(directory, 'log.sqlite'), prefix: 'shop.', clock });
});
afterEach(async () => {
  await clock.run(log.close());
  rmSync(directory, { recursive: true });
});

const joinGroup = (group, topics) =>
  log.join({ group, topics, tasks: 1, address: '', preferred: [], onTasks: async () => {} });

async function start(config) {
  await clock.run(log.ensureTopics([{ name: 'events', partitions: 1, config }], { dryRun: false }));
  joinGroup('bystander', []);
}

/** Each record is a key of one letter and a value. */
async function appendAt(wallMs, ...texts) {
  clock.wallMs = wallMs;
  const records = texts.reduce((all, text) => all.add(text[0], Buffer.from(text)), new Records());
  await clock.run(log.append([{ ...at, records }]));
}

async function leftAt(wallMs) {
  clock.wallMs = wallMs;
  await clock.advance(CLEAN_EVERY_MS);
  return (await storedRecords(log, at)).map(({ offset, value, timestamp }) => `${offset}:${value}@${timestamp}`);
}

test('records expire by age, and their offsets are not used again', async () => {
  await start({ 'retention.ms': '100' });
  await appendAt(0, 'a', 'b');
  await appendAt(50, 'c');
  expect(await leftAt(120)).toEqual(['2:c@50']);
  expect(await leftAt(500)).toEqual([]);
  expect(await log.bounds([at])).toEqual([{ start: 3, end: 3 }]);
});

test('a topic with no time limit keeps everything', async () => {
  await start({ 'retention.ms': '-1' });
  await appendAt(0, 'a');
  expect(await leftAt(1e12)).toEqual(['0:a@0']);
});

test('input outlives its age until every reader has passed it, even one that has never run', async () => {
  await start({ 'retention.ms': '100', 'message.timestamp.type': 'LogAppendTime' });
  await appendAt(0, 'a');
  await appendAt(1, 'b');
  expect(await leftAt(500)).toEqual(['0:a@0', '1:b@1']);

  const [quick, slow] = [joinGroup('quick', ['events']), joinGroup('slow', ['events'])];
  await clock.drain();
  await clock.run(quick.commitOffsets([{ ...at, offset: 2, metadata: '' }]));
  expect(await leftAt(500)).toEqual(['0:a@0', '1:b@1']);
  await clock.run(slow.commitOffsets([{ ...at, offset: 1, metadata: '' }]));
  await slow.leave();
  expect(await leftAt(500)).toEqual(['1:b@1']);
});

test("compaction keeps each key's last record and everything recent, at their offsets and times", async () => {
  await start({ 'cleanup.policy': 'compact', 'min.compaction.lag.ms': '100' });
  await appendAt(0, 'a1', 'b1');
  await appendAt(1, 'c1', 'd1', 'a2', 'e1', 'b2');
  await appendAt(2, 'a3');
  await appendAt(200, 'b3', 'b4', 'c2', 'c3', ...Array(40).fill('f1'));
  expect((await leftAt(250)).slice(0, 9)).toEqual([
    ...['2:c1@1', '3:d1@1', '5:e1@1', '6:b2@1', '7:a3@2'],
    ...['8:b3@200', '9:b4@200', '10:c2@200', '11:c3@200'],
  ]);
  expect(await leftAt(400)).toEqual(['3:d1@1', '5:e1@1', '7:a3@2', '9:b4@200', '11:c3@200', '51:f1@200']);
});
