import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { apply } from '../../client/admin/apply';
import { prepareEvent, sendValues } from '../../client/topics/send';
import { parseSettings } from '../../domain/settings';
import { availability } from '../../schemas/topics/outbound';
import { eventually } from '../../test/support/eventually';
import { memoryConnection } from '../../test/support/memory-connection';
import { MAX_BODY_BYTES } from './body-limits';
import { Intake } from './intake';
import { availabilityRoute } from './routes/availability';

test('a reader that takes nothing has one chunk waiting for it, and later gets everything', async () => {
  const connection = memoryConnection();
  const settings = parseSettings({});
  const change = (index) => ({ sku: `S${index}`, channel: 'default', delta: 1, available: 1, version: 1, causedAt: 0 });
  const changes = Array.from({ length: 20_000 }, (_, index) => change(index));
  await connection.clock.run(apply(connection, settings, { partitions: 2 }));
  await connection.clock.run(sendValues(connection, availability('default'), changes));

  let received = 0;
  const write = (chunk, _encoding, done) => {
    received += String(chunk).split('data: ').length - 1;
    done();
  };
  const raw = Object.assign(new Writable({ write }), { writeHead() {} });
  raw.cork();
  const gateway = { ...connection, settings: () => settings, streams: new Set() };
  const request = { query: { channel: 'default', from: 'start' }, headers: {} };
  const reply = { getHeaders: () => ({}), raw, hijack: () => reply };
  const streaming = availabilityRoute.handle({ gateway, request, reply });
  const run = async () => {
    await connection.clock.advance(100);
    await setImmediate();
  };
  for (let turn = 0; turn < 50; turn++) await run();
  expect(raw.writableLength).toBeGreaterThan(1000);
  expect(raw.writableLength).toBeLessThan(100_000);

  raw.uncork();
  await eventually(() => run().then(() => expect(received).toBe(changes.length)));
  raw.destroy();
  await streaming;
  expect(gateway.streams.size).toBe(0);
});

test('while the log takes nothing, requests past the limit are refused at once', async () => {
  let resume;
  const stalled = new Promise((resolve) => {
    resume = resolve;
  });
  const log = { describe: async ([name]) => new Map([[name, { partitions: 1 }]]), append: () => stalled };
  const intake = new Intake({ log });
  const send = () => intake.send([prepareEvent({ topic: 'catalog.skus', value: { sku: 'A' } })], MAX_BODY_BYTES);
  const waiting = Array.from({ length: 15 }, send);
  await expect(send()).rejects.toMatchObject({ status: 429 });
  resume();
  await Promise.all(waiting);
  await expect(send()).resolves.toBeUndefined();
});
