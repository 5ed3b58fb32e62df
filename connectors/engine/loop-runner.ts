import { sleep, Wakeup } from '../../runtime/time/clock';
import { retryDelayMs } from '../kit/retry';
import { setbackOf } from '../kit/verdict';
import { LoginNeeded, NotLoggedIn } from '../marketplace/tokens';
import type { Engine } from './setup';

/** A failure that passes sooner than this is not worth an alert. */
const ALERT_AFTER_MS = 5 * 60_000;
const LOGIN_RETRY_MS = 60_000;
/** How often it looks for the login that `stockline connect` stores. */
const LOGIN_CHECK_MS = 10_000;

/** Runs the engine's loops. A loop that fails backs off by itself, and the others go on. */
export class LoopRunner {
  /** Why a loop is failing, by what it does. */
  readonly problems = new Map<string, string>();
  /** Loops mostly fail for one cause, which is worth one alert. */
  private alerted = false;

  constructor(private readonly engine: Engine) {}

  /** `step` returns how long to rest. The wakeup cuts a rest short, but not a back-off, whose least grows with each failure. */
  async repeat(
    task: string,
    step: () => Promise<number>,
    { wakeup = new Wakeup(this.engine.connection.clock), leastBackoffMs = 0 } = {},
  ): Promise<void> {
    const { connection, session, setup, explain } = this.engine;
    const { clock, logger } = connection;
    const { signal } = session;
    let episode = { failures: 0, since: 0 };
    signal.addEventListener('abort', wakeup.trigger);
    while (!signal.aborted) {
      try {
        const restMs = await step();
        episode = { failures: 0, since: 0 };
        this.problems.delete(task);
        if (this.problems.size === 0) this.alerted = false;
        await (restMs > 0 && !signal.aborted ? wakeup.wait(restMs) : sleep(clock, 0));
      } catch (error) {
        if (signal.aborted) return;
        const { reason, retryAfterMs } = setbackOf(explain(error), clock.now());
        const needsLogin = error instanceof LoginNeeded;
        const advice = needsLogin ? `; check its secrets, and run "stockline connect ${setup.channel}"` : '';
        const problem = `cannot ${task}: ${reason}${advice}`;
        if (episode.failures++ === 0) episode.since = clock.elapsed();
        this.problems.set(task, problem);
        logger.warn(problem);
        if (!this.alerted && (needsLogin || clock.elapsed() - episode.since >= ALERT_AFTER_MS)) {
          const id = `${setup.channel}-${task}-${clock.now()}`;
          session.reports.alert('channel_stale', `the connector of ${setup.channel} ${problem}`, { id });
          this.alerted = true;
        }
        const backoffMs = Math.max(
          needsLogin ? LOGIN_RETRY_MS : retryAfterMs || retryDelayMs(episode.failures, clock.elapsed()),
          leastBackoffMs * Math.min(episode.failures, 10),
        );
        await sleep(clock, error instanceof NotLoggedIn ? LOGIN_CHECK_MS : backoffMs, signal, 'poll');
      }
    }
  }
}
