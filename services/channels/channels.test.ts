import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { channelHealthQuery, lastAckQuery } from '../../schemas/queries/channels';
import { at, count, move, now, order, play, send, testScenarios } from '../../test/support/scenario';

const ack = (sku, version, causedAt, appliedAt, more = {}) =>
  send('channel.acks', { channel: 'web', sku, version, causedAt: at(causedAt), appliedAt: at(appliedAt), ...more });
const opening = [count('A', 500, '01:00'), ack('A', 1, '23:00', '23:00')];
const change = [now('23:01'), move('m1', 'A', -1, '23:01')];
const stale = (times) => ({ alerts: { channel_stale: times } });

testScenarios([
  { name: 'a quiet catalogue is not a stale channel', events: [...opening, now('9d 00:00')], expect: stale(undefined) },
  {
    name: 'a channel that never acked has not stopped',
    events: [opening[0], ...change, now('1d 09:00')],
    expect: stale(undefined),
  },
  { name: 'a change may wait 14 minutes', events: [...opening, ...change, now('23:15')], expect: stale(undefined) },
  {
    name: 'a change that is acked ends the wait',
    events: [...opening, ...change, ack('A', 2, '23:01', '23:01'), now('1d 09:00')],
    expect: stale(undefined),
  },
  {
    name: 'acks that stop raise one alert, however many changes follow',
    events: [...opening, ...change, now('23:17'), move('m2', 'A', -1, '23:17'), now('1d 09:00')],
    expect: stale(1),
  },
  {
    name: 'a channel that recovers and stops again raises another',
    events: [
      ...opening,
      ...change,
      now('23:17'),
      ack('A', 2, '23:01', '23:17'),
      move('m2', 'A', -1, '23:17'),
      now('23:40'),
    ],
    expect: stale(2),
  },
  {
    name: 'a last change that goes unacked is noticed, however soon it follows the one before',
    events: [count('A', 50, '01:00'), ack('A', 1, '23:00', '23:00'), count('A', 0, '02:00'), now('23:15')],
    expect: stale(1),
  },
  {
    name: 'a run of failures raises one alert',
    events: [...opening, ...['A', 'B', 'A'].map((sku) => ack(sku, 2, '23:00', '23:00', { error: 'HTTP 500' }))],
    expect: stale(1),
  },
  { name: 'a version that a restore has raised can be acked', events: [ack('A', Date.UTC(2030, 0), '23:00', '23:00')] },
  { name: 'an empty error is none', events: [ack('A', 1, '23:00', '23:00', { error: '' })], expect: stale(undefined) },
  {
    name: 'an ack from an unknown channel is dead-lettered',
    events: [ack('A', 1, '23:00', '23:00', { channel: 'wbe' })],
    expect: { deadLetters: 1 },
  },
]);

test('a slow channel gets a larger buffer, which an initial load does not cause and an outage cannot overgrow', async () => {
  const selling = [count('A', 5000, '01:00'), order('placed', 'o1', '23:00', [['A', 50]])];
  const buffer = { minUnits: 0, percent: 0, syncCover: 2 };
  const hidden = async (...acks) => {
    const { web, amazon } = (await play([...selling, ...acks], { buffer })).stock.A.available;
    return amazon - web;
  };
  const oneMinute = await hidden(ack('A', 2, '22:59', '23:00'));
  expect(oneMinute).toBeGreaterThan(0);
  expect(await hidden(ack('A', 2, '22:59', '23:00', { initial: true }))).toBe(0);
  expect(await hidden(ack('A', 2, '02:00', '23:00', { initial: false }))).toBeCloseTo(15 * oneMinute, -1.5);
});

test('health, the last ack and the metrics survive a restart, under the name that an alias stands for', async () => {
  const settings = { channels: { web: { aliases: ['shop'] }, amazon: {} } };
  const sandbox = await Sandbox.start({ settings, now: Date.parse(at('23:00')) });
  const { queries } = sandbox.connection;
  await sandbox.send(
    ack('A', 2, '22:58', '23:00', { channel: 'shop' }),
    ack('B', 3, '22:59', '23:00', { error: 'ended' }),
  );
  await sandbox.stopServices('channels');
  await sandbox.startServices('channels');

  const health = (await sandbox.run(queries.askAll(channelHealthQuery, {}))).flat();
  expect(health.toSorted((a, b) => a.channel.localeCompare(b.channel))).toMatchObject([
    { channel: 'amazon', state: 'unheard', p99LatencyMs: null },
    {
      channel: 'web',
      state: 'failing',
      p99LatencyMs: 120_000,
      bufferLatencyMs: 120_000,
      samples: 1,
      lastError: 'ended',
    },
  ]);
  const lastAck = (sku) => sandbox.run(queries.ask(lastAckQuery, 'web', { channel: 'web', sku }));
  expect([await lastAck('B'), await lastAck('C')]).toMatchObject([{ version: 3, error: 'ended' }, null]);
  const host = sandbox.hosts.get('channels');
  await sandbox.run(host.measure());
  expect(await host.registry.metrics()).toContain('stockline_sync_latency_p99_seconds{channel="web"} 120');
  await sandbox.close();
});

test('a removed channel may ack its zeros, and is not reported stale', async () => {
  const sandbox = await Sandbox.start({
    settings: { channels: { web: {}, amazon: {} } },
    now: Date.parse(at('23:00')),
  });
  await sandbox.send(...opening, count('B', 500, '01:00'));
  await sandbox.setTime(Date.parse(at('23:01')));
  await sandbox.send(change[1]);
  await sandbox.apply({ channels: { amazon: {} } });
  await sandbox.setTime(Date.parse(at('23:59')));
  await sandbox.send(ack('A', 3, '23:01', '23:59'));
  const { topics } = await sandbox.run(reportOf(sandbox.connection));
  expect([topics.alerts, topics['dead-letters']]).toEqual([[], []]);
  await sandbox.close();
});
