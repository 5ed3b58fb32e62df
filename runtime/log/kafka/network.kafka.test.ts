import { createHook } from 'node:async_hooks';
import { eventually } from '../../../test/support/eventually';
import {
  createTopic,
  deleteTopics,
  kafkaLog,
  plainKafka,
  SHARED_BROKER,
  uniquePrefix,
} from '../../../test/support/kafka-log';
import { Api, startKafkaProxy } from '../../../test/support/kafka-proxy';
import { storedTexts, textRecords } from '../../../test/support/log-contract';
import { sleep, systemClock } from '../../time/clock';
import type { Log } from '../log';

const prefix = uniquePrefix();
const direct = kafkaLog(SHARED_BROKER, prefix);
let proxy: Awaited<ReturnType<typeof startKafkaProxy>>;
let log: Log;

beforeEach(async () => {
  proxy = await startKafkaProxy(SHARED_BROKER);
  log = kafkaLog(proxy.bootstrap, prefix);
});
afterEach(async () => {
  await log.close();
  await proxy.close();
});
afterAll(async () => {
  await direct.close();
  await deleteTopics(SHARED_BROKER, prefix);
});

const write = (at, ...texts) => [{ ...at, records: textRecords(...texts) }];
const sent = (api) => proxy.requests.filter((each) => each === api).length;

function collect(at, offset = 0) {
  const texts = [];
  const cursor = log.follow({ ...at, offset }, () => {
    for (let page = cursor.take(); page; page = cursor.take()) texts.push(...page.records.map((r) => String(r.value)));
  });
  return texts;
}

function join(through, topic) {
  const calls = [];
  const onTasks = async (tasks) => void calls.push(tasks);
  return {
    calls,
    membership: through.join({ group: topic, topics: [topic], tasks: 2, address: '', preferred: [], onTasks }),
  };
}

test.each(['addPartitions', 'produce', 'endTxn'])(
  'a commit is written once when the answer to %s is cut',
  async (api) => {
    const at = await createTopic(direct, `cut-${api}`);
    const writer = await log.openWriter(at.topic);
    proxy.cutNextAnswer(Api[api]);
    expect(await writer.commit(write(at, 'a', 'b'))).toEqual([0]);
    expect(sent(Api[api])).toBeGreaterThan(1);
    expect(await writer.commit(write(at, 'c', 'd'))).toEqual([3]);
    expect(await storedTexts(direct, at)).toEqual(['a', 'b', 'c', 'd']);
  },
);

test('a request to commit that arrives late cannot commit half of the next transaction', async () => {
  const at = await createTopic(direct, 'stray');
  const small = await createTopic(direct, 'stray-small', 1, { 'max.message.bytes': '1000' });
  const writer = await log.openWriter(at.topic);
  const stray = proxy.delayNextRequest(Api.endTxn);
  await writer.commit(write(at, 'whole'));
  await expect(writer.commit([...write(at, 'half'), ...write(small, 'x'.repeat(2000))])).rejects.toMatchObject({
    code: 'misconfigured',
    message: expect.stringContaining('max.message.bytes'),
  });
  await (await stray)();
  await expect(writer.commit(write(at, 'finished'))).rejects.toMatchObject({ code: 'fenced' });
  await direct.openWriter(at.topic);
  expect(await storedTexts(direct, at)).toEqual(['whole']);
});

test('a transaction over many partitions is one write, and keeps order across batches', async () => {
  const { topic } = await createTopic(direct, 'wide', 4);
  const writer = await log.openWriter(topic);
  await writer.commit([0, 1, 2, 3].flatMap((partition) => write({ topic, partition }, 'a')));
  expect([sent(Api.produce), sent(Api.endTxn)]).toEqual([1, 1]);
  const values = Array.from({ length: 30 }, (_, i) => String(i).padEnd(100_000));
  expect(await writer.commit(write({ topic, partition: 3 }, ...values))).toEqual([2]);
  expect((await storedTexts(direct, { topic, partition: 3 })).slice(1).map(Number)).toEqual(values.map(Number));
});

test('appends that overlap keep their order and share requests', async () => {
  const at = await createTopic(direct, 'overlap');
  const values = Array.from({ length: 300 }, (_, i) => String(i));
  await Promise.all(values.map((value) => log.append(write(at, value))));
  expect(await storedTexts(direct, at)).toEqual(values);
  expect(sent(Api.produce)).toBeLessThan(3);
});

test('a cursor misses and repeats nothing across a cut answer and an outage, while calls give up', async () => {
  const at = await createTopic(direct, 'outage');
  await direct.append(write(at, 'a', 'b'));
  proxy.cutNextAnswer(Api.fetch);
  const texts = collect(at);
  await eventually(() => expect(texts).toEqual(['a', 'b']));

  const impatient = kafkaLog(proxy.bootstrap, prefix, { timeoutMs: 200 });
  const writer = await impatient.openWriter(at.topic);
  proxy.setDown(true);
  await expect(impatient.append(write(at, 'lost'))).rejects.toMatchObject({ code: 'unavailable' });
  await expect(writer.commit(write(at, 'lost'))).rejects.toMatchObject({ code: 'fenced' });
  await direct.append(write(at, 'c'));
  proxy.setDown(false);
  await impatient.append(write(at, 'd'));
  await impatient.close();
  await eventually(() => expect(texts).toEqual(['a', 'b', 'c', 'd']));
});

test('a reader that stops taking stops being fetched for, and holds up no other', async () => {
  const bulk = await createTopic(direct, 'stalled', 2);
  const live = { ...bulk, partition: 1 };
  for (let i = 0; i < 20; i++) await direct.append(write(bulk, 'x'.repeat(200_000)));
  const stalled = log.follow({ ...bulk, offset: 0 }, () => {});
  const texts = collect(live);
  for (let i = 1; i <= 10; i++) {
    await direct.append(write(live, 'live'));
    await eventually(() => expect(texts).toHaveLength(i));
  }
  let held = 0;
  for (let page = stalled.take(); page; page = stalled.take()) held = page.next;
  expect(held).toBe(2);
});

test('cursors that open one by one end up in one poll, and an idle log sets few timers', async () => {
  const { topic } = await createTopic(direct, 'idle', 6);
  const collected = [];
  for (let partition = 0; partition < 6; partition++) {
    const before = sent(Api.fetch);
    collected.push(collect({ topic, partition }));
    await eventually(() => expect(sent(Api.fetch)).toBeGreaterThan(before));
  }
  await direct.append(write({ topic, partition: 0 }, 'ends the long poll'));
  // Whatever is set up here is quiet for five seconds at a time, so a quiet half second soon comes.
  await eventually(async () => {
    let timers = 0;
    const hook = createHook({ init: (_id, type) => (timers += Number(type === 'Timeout')) }).enable();
    const before = sent(Api.fetch);
    await sleep(systemClock, 500);
    hook.disable();
    expect([sent(Api.fetch) - before, timers < 5]).toEqual([0, true]);
  });
  await direct.append(write({ topic, partition: 5 }, 'last'));
  await eventually(() => expect(collected).toEqual([['ends the long poll'], [], [], [], [], ['last']]));
});

test('a member that is cut off gives up its tasks before another gets them, and comes back', async () => {
  const { topic } = await createTopic(direct, 'lapse', 2);
  const cutOff = join(log, topic);
  await eventually(() => expect(cutOff.calls).toEqual([[0, 1]]));
  proxy.setDown(true);
  const other = join(direct, topic);
  await eventually(() => expect(other.calls).toEqual([[0, 1]]));
  expect([cutOff.calls, cutOff.membership.joined, await cutOff.membership.confirm()]).toEqual([
    [[0, 1], []],
    false,
    false,
  ]);
  proxy.setDown(false);
  await eventually(() => expect([...cutOff.calls.at(-1), ...other.calls.at(-1)]).toEqual([1, 0]));
  await other.membership.leave();
});

test('a member that leaves while it is first joining leaves no ghost behind', async () => {
  const { topic } = await createTopic(direct, 'ghost', 2);
  for (const turns of [0, 1, 2, 4, 8, 16]) {
    const { membership } = join(log, topic);
    for (let turn = 0; turn < turns; turn++) await sleep(systemClock, 1);
    await membership.leave();
  }
  const admin = plainKafka(SHARED_BROKER).admin();
  const { groups } = await admin.describeGroups([prefix + topic]).finally(() => admin.disconnect());
  expect(groups).toMatchObject([{ state: expect.stringMatching(/Empty|Dead/), members: [] }]);
});
