import type { Logger } from 'pino';
import { readableLevel } from '../codec/format-level';
import { messageOf, unavailable } from '../errors';
import type { Log } from '../log/log';
import { readAll } from '../log/read';
import { Records } from '../log/records';
import { type Clock, sleep, type TimerKind, Wakeup } from './clock';
import { CLOCK_PARTITION, logTime } from './log-time';

/** A wall clock that moves further than this from the time that has elapsed has jumped. */
const JUMP_MS = 5000;
/** With a wider gap between its clock and the brokers', a process that is starting cannot tell which one is wrong. */
const MAX_START_GAP_MS = 15 * 60_000;
/** With no brokers to ask, a jump of up to this is taken for a machine that has slept, or a clock that was put right. */
const MAX_UNCONFIRMED_JUMP_MS = 7 * 86_400_000;
/** The time by which data expires runs at most this many times faster than time elapses. */
const EXPIRY_CATCH_UP = 10;
const CHECK_GAP_MS = 30_000;
const SAVE_EVERY_MS = 10 * 60_000;
const EXPIRY_KEY = 'expiry';
const FORMAT = 2;

/** `brokers` says whether the log has a clock other than this machine's. */
export type ClockCheck = Readonly<{ log: Log; logger: Logger; brokers: boolean }>;

/**
 * A service's clock. Deadlines that have fired and rows that have expired cannot be brought back, so one wrong clock
 * must not be enough for either. Until `start`, it is the machine's clock as it is.
 *
 * - When the machine's clock jumps, this one keeps its pace, unless the brokers' clock confirms the jump.
 * - Expiry trails any leap ahead, even one across a restart. After a long stop, that only keeps rows for longer.
 */
export class CheckedClock implements Clock {
  private check: ClockCheck | null = null;
  /** The time, less the time elapsed. */
  private origin = 0;
  private expiry = { time: 0, elapsed: 0 };
  private readonly jumped: Wakeup;
  private readonly stopping = new AbortController();

  constructor(private readonly machine: Clock) {
    this.jumped = new Wakeup(machine);
  }

  now(): number {
    const wall = this.machine.now();
    if (!this.check) return wall;
    const elapsed = this.elapsed();
    const expected = Math.round(this.origin + elapsed);
    if (Math.abs(wall - expected) > JUMP_MS && (this.check.brokers || !this.isPlausible(wall, expected))) {
      this.jumped.trigger();
      return expected;
    }
    this.origin = wall - elapsed;
    return wall;
  }

  trailingNow(): number {
    const now = this.now();
    if (!this.check) return now;
    const elapsed = this.elapsed();
    const furthest = this.expiry.time + EXPIRY_CATCH_UP * (elapsed - this.expiry.elapsed);
    // It never goes back, or a clock that was slow for a moment would leave it far behind.
    this.expiry = { time: Math.max(this.expiry.time, Math.min(now, furthest)), elapsed };
    return Math.min(now, Math.floor(this.expiry.time));
  }

  leadingNow(): number {
    return Math.max(this.now(), this.machine.now());
  }

  elapsed(): number {
    return this.machine.elapsed();
  }

  schedule(fire: () => void, ms: number, kind: TimerKind): () => void {
    return this.machine.schedule(fire, ms, kind);
  }

  /** Set while the machine's clock is not being followed, and there is no other to follow. */
  get notReadyReason(): string | null {
    return this.check?.brokers === false ? this.disagreement() : null;
  }

  /** Fails with `unavailable` while the machine's clock and the brokers' are far apart. */
  async start(check: ClockCheck): Promise<void> {
    if (this.check) return;
    const { machine } = this;
    const saved = await savedExpiryTime(check.log, machine);
    const time = check.brokers ? await logTime({ log: check.log, clock: machine }) : machine.now();
    if (Math.abs(time - machine.now()) > MAX_START_GAP_MS) {
      const clocks = `this machine's clock says ${iso(machine.now())}, and the brokers' ${iso(time)}`;
      throw unavailable(`${clocks}; set the wrong one right`);
    }
    this.origin = time - this.elapsed();
    this.expiry = { time: saved ?? time, elapsed: this.elapsed() };
    this.check = check;
    // The save may fail, and a second call then returns at once.
    void this.watch(check);
    await this.saveExpiryTime(check.log);
  }

  stop(): void {
    this.stopping.abort();
    this.jumped.trigger();
  }

  private isPlausible(wall: number, expected: number): boolean {
    // Expiry has not followed a clock that was wrong at the start, so a jump to near its time is a correction.
    const [earliest, latest] = [Math.min(expected, this.expiry.time), Math.max(expected, this.expiry.time)];
    return wall >= earliest - MAX_UNCONFIRMED_JUMP_MS && wall <= latest + MAX_UNCONFIRMED_JUMP_MS;
  }

  private disagreement(): string | null {
    const [used, wall] = [this.now(), this.machine.now()];
    if (Math.abs(wall - used) <= JUMP_MS) return null;
    const advice = this.check?.brokers ? 'set it right' : 'set it right, or restart Stockline if it is right';
    return `this machine's clock says ${iso(wall)}, and services go on from ${iso(used)}; ${advice}`;
  }

  private async watch({ log, logger, brokers }: ClockCheck): Promise<void> {
    const { signal } = this.stopping;
    for (await this.jumped.wait(SAVE_EVERY_MS); !signal.aborted; await this.jumped.wait(SAVE_EVERY_MS)) {
      try {
        if (brokers) await this.followMajority(log);
        const reason = this.disagreement();
        if (reason !== null) logger.error({ reason }, 'the clock is not believed');
        await this.saveExpiryTime(log);
      } catch (error) {
        if (!signal.aborted) logger.warn({ reason: messageOf(error) }, 'cannot check the clock; trying again');
      }
      await sleep(this.machine, CHECK_GAP_MS, signal, 'poll');
    }
  }

  /** Takes the middle one of three times, so that any one of them may be wrong. */
  private async followMajority(log: Log): Promise<void> {
    const brokers = await logTime({ log, clock: this.machine });
    const [, middle = brokers] = [brokers, this.machine.now(), this.origin + this.elapsed()].sort((a, b) => a - b);
    this.origin = middle - this.elapsed();
  }

  private saveExpiryTime(log: Log): Promise<void> {
    this.trailingNow();
    const value = Buffer.from(JSON.stringify({ format: FORMAT, time: this.expiry.time }));
    return log.append([{ ...CLOCK_PARTITION, records: new Records().add(EXPIRY_KEY, value) }]);
  }
}

async function savedExpiryTime(log: Log, clock: Clock): Promise<number | null> {
  let newest: string | null = null;
  for await (const { records } of readAll({ log, clock }, CLOCK_PARTITION.topic, CLOCK_PARTITION.partition)) {
    for (const { key, value } of records) if (String(key) === EXPIRY_KEY) newest = String(value);
  }
  if (newest === null) return null;
  const { format, time } = JSON.parse(newest);
  readableLevel(format, `a record of the topic ${CLOCK_PARTITION.topic}`);
  return time;
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
