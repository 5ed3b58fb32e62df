import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { apply } from '../../../client/admin/apply';
import { spansOf } from '../../../client/topics/read-topic';
import { sendValues } from '../../../client/topics/send';
import { parseSettings } from '../../../domain/settings';
import { availability } from '../../../schemas/topics/outbound';
import { memoryConnection } from '../../../test/support/memory-connection';
import { MAX_STALL_MS, MAX_STREAMS } from '../limits';
import { Streams } from './streams';

const TOPIC = availability('default');
let connection;
let streams;
let published;

beforeEach(async () => {
  connection = memoryConnection();
  streams = new Streams(connection);
  published = [];
  await connection.clock.run(apply(connection, parseSettings({}), { partitions: 2 }));
});
afterEach(() => streams.endAll());

function publish(count) {
  const skus = Array.from({ length: count }, (_, index) => `S${published.length + index}`);
  published.push(...skus);
  const changes = skus.map((sku) => ({ sku, channel: 'default', delta: 1, available: 1, version: 1, causedAt: 0 }));
  return connection.clock.run(sendValues(connection, TOPIC, changes));
}

/** A reader from the start. One that is corked takes nothing. */
async function reader({ corked }) {
  const skus = [];
  const write = (chunk, _encoding, done) => {
    skus.push(...(String(chunk).match(/S\d+/g) ?? []));
    done();
  };
  // The default differs between releases of Node.
  const sink = new Writable({ write, highWaterMark: 16_384 });
  const out = Object.assign(sink, { skus, socket: { resetAndDestroy: () => out.destroy() } });
  if (corked) out.cork();
  streams.makeRoom();
  void streams.send(TOPIC.name, await spansOf(connection, TOPIC.name), [0, 0], out);
  return out;
}

async function turns(count) {
  for (let turn = 0; turn < count; turn++) await setImmediate();
}

test('a reader that takes nothing has one slice waiting, holds nobody up, and later gets everything once', async () => {
  await publish(3000);
  const [slow, quick] = [await reader({ corked: true }), await reader({ corked: false })];
  await publish(3000);
  await turns(100);
  expect(slow.writableLength).toBeGreaterThan(1000);
  expect(slow.writableLength).toBeLessThan(100_000);
  expect(quick.skus.toSorted()).toEqual(published.toSorted());

  slow.uncork();
  await publish(1);
  await turns(100);
  expect([slow.skus.toSorted(), quick.skus.toSorted()]).toEqual([published.toSorted(), published.toSorted()]);
});

test('a reader that takes nothing is cut off in time, and one with nothing to take is not', async () => {
  await publish(1000);
  const readers = [await reader({ corked: true }), await reader({ corked: false })];
  await turns(20);
  await connection.clock.advance(MAX_STALL_MS - 1);
  expect(readers.map(({ destroyed }) => destroyed)).toEqual([false, false]);
  await connection.clock.advance(1);
  expect(readers.map(({ destroyed }) => destroyed)).toEqual([true, false]);
});

test('at the limit, a new stream takes the place of a stalled one, and of no other', async () => {
  await publish(300);
  const stalled = await reader({ corked: true });
  for (let open = 1; open < MAX_STREAMS; open++) await reader({ corked: false });
  await turns(3 * MAX_STREAMS);
  await connection.clock.advance(1000);
  await reader({ corked: false });
  expect(stalled.destroyed).toBe(true);
  await expect(reader({ corked: false })).rejects.toMatchObject({ status: 429 });
});
