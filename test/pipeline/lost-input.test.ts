import { listDeadLetters, retryDeadLetters } from '../../client/dead-letters/dead-letters';
import { sendEvents } from '../../client/topics/send';
import { StocklineError } from '../../runtime/errors';
import { readAll } from '../../runtime/log/read';
import { Records } from '../../runtime/log/record-batch';
import { readLag } from '../../runtime/stages/catch-up';
import { offsetsTopic } from '../../runtime/topic';
import { Sandbox } from '../../sandbox/sandbox';
import { stockQuery } from '../../schemas/queries/ledger';
import { stockIncrements } from '../../schemas/topics/inbound';
import { MAX_UNITS } from '../../schemas/values';
import { injectBrokerFaults } from '../support/broker-faults';
import { at, BASE_SETTINGS, count, move } from '../support/scenario';

const input = { topic: 'stock.increments', partition: 0 };
let shop: Sandbox;
let faults: ReturnType<typeof injectBrokerFaults>;
let options;
let ids: number;

beforeEach(async () => {
  options = { partitions: 1, now: Date.parse(at('23:00')) };
  ids = 0;
  shop = new Sandbox(options);
  faults = injectBrokerFaults(shop.connection.log);
  await shop.apply(BASE_SETTINGS);
  await shop.startServices('snapshots', 'increments', 'ledger');
  await shop.send(count('A', 100, '01:00'));
});
afterEach(() => shop.close());

const losses = (number) => Array.from({ length: number }, () => move(`loss-${++ids}`, 'A', -1, '02:00'));
const onHand = async () => (await shop.run(shop.connection.queries.ask(stockQuery, 'A', { sku: 'A' }))).onHand;
const halt = async () => (await readLag(shop.connection.log, [stockIncrements]))[0].halted;
const membership = () => shop.hosts.get('increments').services[0].membership;
const stop = () => shop.stopServices('increments');

function start({ acceptLostInput = false } = {}) {
  options.acceptLostInput = acceptLostInput;
  return shop.startServices('increments');
}

/** Ends the relay as a crash would, except that its group hears of it at once. */
async function crash() {
  await shop.run(shop.hosts.get('increments').abandon());
  await shop.run(membership().leave());
}

async function expectHalt(cause, level, resumedAt) {
  // A restart alone does not end it.
  for (const restart of [false, true]) {
    if (restart) await stop().then(start);
    expect([await halt(), await onHand()]).toEqual([expect.stringMatching(`${cause}.*--accept-lost-input`), level]);
    expect(shop.hosts.get('increments').notReadyReasons).toEqual([expect.stringMatching(cause)]);
  }
  await stop();
  await start({ acceptLostInput: true });
  expect(await halt()).toBe(null);
  expect((await listDeadLetters(shop.connection)).letters).toMatchObject([
    { ...input, offset: resumedAt, cause: expect.stringMatching(`^lost input: .*${cause}`) },
  ]);
  expect(await retryDeadLetters(shop.connection)).toEqual({ retried: 0, skipped: 1 });
}

describe('when a partition loses its tail', () => {
  test.each([
    { running: true, sentSince: 2 },
    { running: true, sentSince: 7 },
    { running: false, sentSince: 2 },
    { running: false, sentSince: 7 },
  ])('it halts, and then books every new event: %j', async ({ running, sentSince }) => {
    await shop.send(...losses(6));
    if (!running) await stop();
    await faults.loseTail(input, 5);
    await shop.send(...losses(sentSince));
    if (!running) await start();
    await expectHalt('it was truncated', 94, 1);
    expect(await onHand()).toBe(94 - sentSince);
  });

  test('a relay that accepts lost input reads on by itself', async () => {
    await stop();
    await start({ acceptLostInput: true });
    await shop.send(...losses(6));
    await faults.loseTail(input, 5);
    await shop.send(...losses(7));
    expect([await halt(), await onHand()]).toEqual([null, 87]);
  });

  test('no new event is dropped, even if the relay died before it had committed the lost ones', async () => {
    await shop.send(...losses(1));
    membership().commitOffsets = async () => {};
    await shop.send(...losses(5));
    await crash();
    expect([await onHand(), await readLag(shop.connection.log, [stockIncrements])]).toMatchObject([
      94,
      [{ behind: 5 }],
    ]);
    await faults.loseTail(input, 5);
    await shop.send(...losses(7));
    await start();
    expect([await halt(), await onHand()]).toEqual([null, 87]);
  });

  test('a clean election changes nothing', async () => {
    await shop.send(...losses(6));
    await faults.loseTail(input, 0);
    await shop.send(...losses(2));
    await stop().then(start);
    expect([await halt(), await onHand()]).toEqual([null, 92]);
  });

  test("a processor's dead letter never holds the record that took the refused one's offset", async () => {
    await shop.stopServices('ledger');
    await shop.send(move('too-many', 'A', MAX_UNITS, '02:00'));
    await faults.loseTail(input, 1);
    await shop.send(...losses(1));
    await shop.startServices('ledger');
    expect((await listDeadLetters(shop.connection)).letters).toMatchObject([
      { cause: expect.stringContaining('incomplete letter'), original: expect.stringContaining('too-many') },
    ]);
    expect(await retryDeadLetters(shop.connection)).toEqual({ retried: 0, skipped: 1 });
  });
});

describe("when a group's offsets expire during a long stop", () => {
  async function stopForLong(unread, expired) {
    await shop.send(...losses(6));
    await stop();
    await shop.send(...losses(unread));
    faults.expireOffsets('stockline-increments');
    await shop.connection.log.trim([{ ...input, offset: expired }]);
    await start();
  }

  test('a partition that lost nothing goes on', async () => {
    await stopForLong(3, 6);
    expect([await halt(), await onHand()]).toEqual([null, 91]);
  });

  test("so does one whose copy a former owner's late copy had replaced", async () => {
    await shop.send(...losses(1));
    await shop.connection.clock.advance(2000);
    const records = new Records();
    for await (const page of readAll(shop.connection, offsetsTopic.name, 0)) {
      for (const { key, value } of page.records) records.add(String(key), Buffer.from(value));
    }
    await shop.send(...losses(5));
    await shop.connection.clock.advance(2000);
    await shop.run(shop.connection.log.append([{ topic: offsetsTopic.name, partition: 0, records }]));
    await stop();
    faults.expireOffsets('stockline-increments');
    await shop.connection.log.trim([{ ...input, offset: 6 }]);
    await start();
    expect([await halt(), await onHand()]).toEqual([null, 94]);
  });

  test('a partition that lost input halts', async () => {
    await stopForLong(3, 7);
    await expectHalt('offset 6 is next, but it holds 7 to 9', 94, 7);
    expect(await onHand()).toBe(92);
  });
});

test('a topic that was recreated during a stop halts, although Kafka has dropped its offsets', async () => {
  await shop.send(...losses(6));
  await stop();
  await faults.recreateTopic(input.topic);
  await shop.send(...losses(7));
  await start();
  await expectHalt('deleted and created again', 94, 0);
  expect(await onHand()).toBe(87);
});

test('a record that was refused before a crash, and passes after it, is booked', async () => {
  const { log } = shop.connection;
  const { append } = log;
  // A write to several topics may reach only some of them.
  log.append = async (writes) => {
    await append(writes.filter(({ topic }) => topic !== 'dead-letters'));
    if (writes.some(({ topic }) => topic === 'dead-letters')) throw new StocklineError('unavailable', 'no leader');
  };
  await shop.run(sendEvents(shop.connection, [move('new', 'A', 5, '02:00', { channel: 'ebay' }), ...losses(1)]));
  await shop.clock.advance(1000);
  await crash();
  log.append = append;
  await shop.apply({ ...BASE_SETTINGS, channels: { ...BASE_SETTINGS.channels, ebay: {} } });
  await start();
  expect([await onHand(), (await listDeadLetters(shop.connection)).total]).toEqual([104, 0]);
});

test("a processor's commit takes only so many bytes of large refused records, and says which it left out", async () => {
  await shop.stopServices('ledger');
  const padding = ' '.repeat(900_000);
  await shop.send(...Array.from({ length: 25 }, (_, n) => move(`big-${n}`, 'A', MAX_UNITS, '02:00', { padding })));
  await shop.send(move('small', 'A', MAX_UNITS, '02:00'));
  await shop.startServices('ledger');
  const { letters } = await listDeadLetters(shop.connection);
  const whole = letters.map(({ cause }) => !cause.includes('incomplete letter'));
  expect(whole).toEqual([...Array(19).fill(true), ...Array(6).fill(false), true]);
});
