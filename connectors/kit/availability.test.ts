import { sleep } from '../../runtime/time/clock';
import { channelAcks } from '../../schemas/topics/inbound';
import { connectorRig } from '../../test/support/connector-rig';
import { checkResponse, Refused, Throttled } from './verdict';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

let rig;
/** Each call, as text such as 'A=5 B=0', and when it began. */
let calls;
let times;

beforeEach(async () => {
  rig = await connectorRig();
  calls = [];
  times = [];
});

function start(options = {}, answer = () => {}) {
  const push = async (batch, call) => {
    calls.push(batch.map(({ sku, available }) => `${sku}=${available}`).join(' '));
    times.push(rig.clock.elapsed());
    return answer(batch, call);
  };
  return rig.start({ push, ...options });
}

async function publishAndWait(...changes) {
  await rig.publish(...changes);
  await rig.clock.advance(1000);
}

const gaps = () => times.slice(1).map((at, index) => at - times[index]);
const failWith = (error) => Promise.reject(error);

test("a new connector pushes only each SKU's newest change, and marks its acks as an initial load", async () => {
  await rig.publish(['A', 9], ['A', 3], ['__proto__', 0], ['a/b', 7], ['A', 4]);
  await start();
  await rig.clock.advance(1000);
  await publishAndWait(['A', 2]);
  expect(calls).toEqual(['__proto__=0 A=4 a/b=7', 'A=2']);
  const acks = await rig.read(channelAcks);
  expect(acks.map(({ sku, version, initial, error }) => [sku, version, initial, error])).toEqual([
    ['__proto__', 1, true, null],
    ['A', 3, true, null],
    ['a/b', 1, true, null],
    ['A', 4, false, null],
  ]);
});

test('zeros go first, then falls, rises and first loads, in batches, at the rate allowed', async () => {
  await rig.publish(['rise', 5], ['fall', 5], ['zero', 5]);
  await start({ batchSize: 3, requestsPerSecond: 0.1 });
  await rig.clock.advance(1000);
  for (const change of [
    ['new', 1],
    ['rise', 6],
    ['fall', 4],
    ['zero', 0],
    ['fall', 3],
  ])
    await publishAndWait(change);
  await rig.clock.advance(MINUTE);
  expect(calls.slice(1)).toEqual(['zero=0 fall=3 rise=6', 'new=1']);
  expect(gaps()).toEqual([10_000, 10_000]);
});

test('a SKU in flight waits while others pass it, and its ack dates from the oldest change covered', async () => {
  await start({}, ([{ sku }]) => sku === 'A' && sleep(rig.clock, 10_000));
  await publishAndWait(['A', 5]);
  const changedAt = rig.clock.now();
  await publishAndWait(['A', 4]);
  await publishAndWait(['A', 0], ['B', 1]);
  expect(calls).toEqual(['A=5', 'B=1']);
  await rig.clock.advance(MINUTE);
  expect(calls).toEqual(['A=5', 'B=1', 'A=0']);
  expect((await rig.read(channelAcks)).at(-1)).toMatchObject({ sku: 'A', version: 3, causedAt: changedAt });
});

test('Retry-After holds back every call, and the retry carries the newest change', async () => {
  await start({}, () => calls.length === 1 && failWith(new Throttled('42')));
  await publishAndWait(['A', 5]);
  await publishAndWait(['A', 0], ['B', 1]);
  await rig.clock.advance(MINUTE);
  expect([calls, gaps()]).toEqual([['A=5', 'A=0 B=1'], [42_000]]);
});

test('failures back off to a limit, and only lasting ones are reported', async () => {
  await start({}, () => calls.length <= 8 && failWith(new Error('HTTP 500')));
  await rig.publish(['A', 5]);
  await rig.clock.advance(5 * MINUTE);
  const shares = [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000].map((full, index) => gaps()[index] / full);
  expect([gaps().length, shares.filter((share) => share < 0.75 || share > 1)]).toEqual([8, []]);
  expect(new Set(shares).size).toBe(8);
  expect((await rig.read(channelAcks)).map(({ error }) => error)).toEqual([...Array(6).fill('HTTP 500'), null]);
});

test('a call that hangs is aborted at the timeout and tried again', async () => {
  const hang = (signal) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  await start({ timeoutMs: 5000 }, (_batch, { signal }) => calls.length === 1 && hang(signal));
  await rig.publish(['A', 5]);
  await rig.clock.advance(MINUTE);
  expect([calls, gaps()]).toEqual([['A=5', 'A=5'], [expect.closeTo(5500, -3)]]);
});

test('a refused row is parked and retried, and holds nothing else back', async () => {
  let mended = false;
  const refusals = (batch) =>
    batch.filter(({ sku }) => sku === 'bad' && !mended).map(({ sku }) => ({ sku, reason: 'ended' }));
  const connector = await start({}, (batch) => ({ refused: refusals(batch) }));
  await publishAndWait(['A', 5], ['bad', 1]);
  await publishAndWait(['A', 4]);
  expect([calls, connector.pending()]).toEqual([['A=5 bad=1', 'A=4'], 1]);
  await rig.clock.advance(HOUR);
  expect(calls.length).toBeLessThan(15);
  mended = true;
  await rig.clock.advance(HOUR);
  const errors = (await rig.read(channelAcks)).filter(({ sku }) => sku === 'bad').map(({ error }) => error);
  expect([errors[0], errors.at(-1), connector.pending()]).toEqual(['ended', null, 0]);
});

test.each([new Refused('HTTP 422'), new Error('HTTP 500')])(
  'a row that spoils its batch with %s is found',
  async (error) => {
    const shown = new Set();
    await rig.publish(...Array.from({ length: 500 }, (_, index) => [`S${index}`, 1]));
    const connector = await start({}, (batch) => {
      if (batch.some(({ sku }) => sku === 'S250')) throw error;
      for (const { sku } of batch) shown.add(sku);
    });
    await rig.clock.advance(MINUTE);
    expect([shown.size, connector.pending()]).toEqual([499, 1]);
    const failed = (await rig.read(channelAcks)).filter((ack) => ack.error !== null).map(({ sku }) => sku);
    expect(new Set(failed)).toContain('S250');
  },
);

test('refusing a SKU that was not in the batch fails the push, so no row passes as taken', async () => {
  const connector = await start({}, () => ({ refused: [{ sku: 77, reason: 'ended' }] }));
  await publishAndWait(['0077', 5]);
  expect(connector.pending()).toBe(1);
});

test("the day's last push is kept for the zero, and the budget renews at the channel's midnight", async () => {
  await start({ dailyBudget: 3, timeZone: 'Asia/Kathmandu' });
  for (const units of [9, 8, 7, 6, 0, 20]) await publishAndWait(['A', units]);
  expect(calls).toEqual(['A=9', 'A=8', 'A=0']);
  await rig.clock.advance(9 * HOUR);
  expect(calls.slice(3)).toEqual(['A=20']);
  expect(new Date(rig.clock.wallMs + times[3]).toISOString()).toMatch(/^2026-03-02T18:15:00/);
});

test('a throttled push spends no budget', async () => {
  await start({ dailyBudget: 2 }, () => calls.length <= 3 && failWith(new Throttled(1)));
  await rig.publish(['A', 5]);
  await rig.clock.advance(MINUTE);
  expect(calls).toEqual(['A=5', 'A=5', 'A=5', 'A=5']);
});

test('a crash in the middle of a push forgets none of the budget', async () => {
  const first = await start(
    { dailyBudget: 3 },
    (_batch, { signal }) => calls.length === 2 && sleep(rig.clock, HOUR, signal),
  );
  await publishAndWait(['A', 9]);
  await rig.publish(['A', 8]);
  while (calls.length < 2) await rig.clock.advance(1);
  await first.crash();
  await start({ dailyBudget: 3 });
  for (const units of [7, 0]) await publishAndWait(['A', units]);
  expect(calls).toEqual(['A=9', 'A=8', 'A=0']);
});

test.each(['stop', 'crash'])('after a %s, only what the channel lacks is pushed', async (end) => {
  const first = await start({}, () => ({ refused: [{ sku: 'C', reason: 'later' }] }));
  await publishAndWait(['A', 1], ['B', 2], ['C', 3]);
  await first[end]();
  await rig.publish(['B', 0]);
  await start();
  await rig.clock.advance(MINUTE);
  expect(calls).toEqual(['A=1 B=2 C=3', 'B=0', 'C=3']);
});

test('a standby pushes nothing until the active instance has finished its call and left', async () => {
  const active = await start({}, () => sleep(rig.clock, 5000));
  await rig.clock.advance(1000);
  const standby = await start();
  await publishAndWait(['A', 5]);
  await publishAndWait(['A', 4]);
  expect([calls, standby.ready(), standby.pending()]).toEqual([['A=5'], true, null]);
  await active.stop();
  await rig.clock.advance(1000);
  expect(calls).toEqual(['A=5', 'A=4']);
  expect(gaps()[0]).toBeGreaterThanOrEqual(5000);
});

test.each([
  [{ channel: 'ebay' }, /"ebay" has no topics/],
  [{ dailyBudget: 1 }, /dailyBudget/],
  [{ batchsize: 5 }, /batchsize/],
  [{ timeZone: 'Mars' }, /timeZone/],
  [{ push: undefined }, /push/],
])('%p is refused by name', async (options, message) => {
  await expect(start(options)).rejects.toThrow(message);
});

test('a failure that says when to come back is obeyed', async () => {
  const times = [];
  const push = async () => {
    if (times.push(rig.clock.elapsed()) > 1) return;
    await checkResponse(new Response('', { status: 502, headers: { 'retry-after': '40' } }));
  };
  await rig.start({ push });
  await rig.publish(['A', 5]);
  await rig.clock.advance(MINUTE);
  expect(times.map((time) => time - times[0])).toEqual([0, 40_000]);
});
