import pino from 'pino';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../schemas/values';
import { SkewedClock } from '../../test/support/skewed-clock';
import { openEmbeddedLog } from '../log/embedded';
import { clockTopic } from '../topic';
import { CheckedClock } from './checked-clock';
import { logTime } from './log-time';
import { VirtualClock } from './virtual-clock';

const YEAR_MS = 365 * DAY_MS;

async function deployment(brokers: boolean) {
  const world = new VirtualClock(Date.UTC(2026, 2, 1));
  const machine = new SkewedClock(world);
  const broker = brokers ? new SkewedClock(world) : machine;
  const log = openEmbeddedLog({ file: null, prefix: '', clock: broker });
  await log.ensureTopics([{ ...clockTopic, partitions: 1 }], { dryRun: false });
  const start = async () => {
    const clock = new CheckedClock(machine);
    await world.run(clock.start({ log, logger: pino({ enabled: false }), brokers }));
    return clock;
  };
  /** How far a time is ahead of the true one. */
  const error = (time) => time - (world.now() + world.elapsed());
  /** The clock's error at once, and when it has had a minute to check. */
  const errors = async (clock) => [error(clock.now()), await world.advance(MINUTE_MS).then(() => error(clock.now()))];
  return { world, machine, broker, log, start, error, errors };
}

describe('with brokers', () => {
  test.each([YEAR_MS, HOUR_MS, -HOUR_MS, -YEAR_MS])('one clock that jumps by %d ms is not followed', async (ms) => {
    const { world, machine, broker, start, errors } = await deployment(true);
    const clock = await start();
    machine.skewMs = ms;
    expect([await errors(clock), clock.notReadyReason]).toEqual([[0, 0], null]);
    [machine.skewMs, broker.skewMs] = [0, ms];
    await world.advance(HOUR_MS);
    expect(await errors(clock)).toEqual([0, 0]);
  });

  test('a jump that the brokers confirm is followed, as after the machine has slept', async () => {
    const { machine, broker, start, errors } = await deployment(true);
    const clock = await start();
    [machine.skewMs, broker.skewMs] = [YEAR_MS, YEAR_MS];
    expect(await errors(clock)).toEqual([0, YEAR_MS]);
  });

  test('a start that has to be repeated still leaves the clock checked', async () => {
    const { world, machine, broker, log, errors } = await deployment(true);
    const clock = new CheckedClock(machine);
    const start = () => world.run(clock.start({ log, logger: pino({ enabled: false }), brokers: true }));
    // The first write asks the brokers for the time, and the second saves it.
    const append = log.append.bind(log);
    jest.spyOn(log, 'append').mockImplementationOnce(append).mockRejectedValueOnce(new Error('no answer'));
    await expect(start()).rejects.toThrow('no answer');
    await start();
    [machine.skewMs, broker.skewMs] = [HOUR_MS, HOUR_MS];
    expect(await errors(clock)).toEqual([0, HOUR_MS]);
  });

  test("a process takes the brokers' time at its start, but waits while its own is far from it", async () => {
    const { machine, start, errors } = await deployment(true);
    machine.skewMs = HOUR_MS;
    await expect(start()).rejects.toMatchObject({
      code: 'unavailable',
      message:
        "this machine's clock says 2026-03-01T01:00:00.000Z, and the brokers' 2026-03-01T00:00:00.000Z; set the wrong one right",
    });
    machine.skewMs = 10 * MINUTE_MS;
    expect(await errors(await start())).toEqual([0, 0]);
  });

  test("a command gets the brokers' time", async () => {
    const { world, machine, log, error } = await deployment(true);
    for (machine.skewMs of [HOUR_MS, -YEAR_MS])
      expect(error(await world.run(logTime({ log, clock: machine })))).toBe(0);
  });
});

describe('on one machine', () => {
  test('a sleep or a correction is followed at once', async () => {
    const { machine, start, errors } = await deployment(false);
    const clock = await start();
    for (machine.skewMs of [3 * DAY_MS, -HOUR_MS])
      expect(await errors(clock)).toEqual([machine.skewMs, machine.skewMs]);
  });

  test.each([YEAR_MS, -YEAR_MS])('a jump of %d ms is followed only after a restart', async (ms) => {
    const { machine, start, errors } = await deployment(false);
    const clock = await start();
    machine.skewMs = ms;
    expect([await errors(clock), clock.notReadyReason]).toEqual([[0, 0], expect.stringContaining('restart Stockline')]);
    clock.stop();
    const restarted = await start();
    expect([await errors(restarted), restarted.notReadyReason]).toEqual([[ms, ms], null]);
    machine.skewMs = 0;
    expect(await errors(restarted)).toEqual([0, 0]);
  });

  test('after a leap, expiry catches up at ten times the pace of time, however many restarts there are', async () => {
    const { world, machine, start, error } = await deployment(false);
    (await start()).stop();
    machine.skewMs = 90 * HOUR_MS;
    (await start()).stop();
    const first = await start();
    expect(error(first.trailingNow())).toBe(0);
    await world.advance(HOUR_MS + 5 * MINUTE_MS);
    first.stop();
    const second = await start();
    expect(Math.round(error(second.trailingNow()) / HOUR_MS)).toBe(9);
    await world.advance(10 * HOUR_MS);
    expect(second.trailingNow()).toBe(second.now());
  });
});
