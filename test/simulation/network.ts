import { StocklineError } from '../../runtime/errors';
import { type Clock, sleep } from '../../runtime/time/clock';
import type { Random } from '../audit/random';
import type { ProcessClock } from './process-clock';

/** The requests at which a fault can be aimed. A `send` is an outbox or a relay's output, and a `read` is any other. */
export const REQUESTS = ['commit', 'send', 'claim', 'fence', 'trim', 'commitOffsets', 'read'] as const;
export type Request = (typeof REQUESTS)[number];

/** `before` the request leaves, `during` it (only a part arrives, or it arrives late), or `after` it took effect. */
export const MOMENTS = ['before', 'during', 'after'] as const;

/** A request that was cut off arrives within this long, if at all. */
export const LATEST_ARRIVAL_MS = 1500;

/** `spring` returns true to make the request fail. */
export type Trap = { request: Request; moment: (typeof MOMENTS)[number]; spring(): boolean };

/** Carries one process's requests to the log, slowly and not always. */
export class Network {
  traps: Trap[] = [];
  down = false;
  /** The chance that a commit or a send fails, at each of its moments. */
  flakiness = 0;
  extraDelayMs = 0;
  /** A former leader answers where a journal ends. */
  staleEnds = false;
  registryDown = false;

  constructor(
    private readonly world: Clock,
    readonly clock: ProcessClock,
    readonly random: Random,
  ) {}

  delayMs(): number {
    const { random } = this;
    return this.extraDelayMs + (random.chance(0.02) ? random.between(50, 400) : random.between(1, 12));
  }

  /** `part` does some of what `whole` does. Without it, a request that is cut off still arrives, but late. */
  async call<T>(request: Request, whole: () => Promise<T>, part?: () => Promise<unknown>): Promise<T> {
    const fails = (moment: Trap['moment']): boolean => {
      const at = this.traps.findIndex((trap) => trap.request === request && trap.moment === moment);
      if (at >= 0 && this.traps.splice(at, 1)[0].spring()) return true;
      return this.down || ((request === 'commit' || request === 'send') && this.random.chance(this.flakiness));
    };
    const lost = () => new StocklineError('unavailable', `the ${request} got no answer`);
    const refused = fails('before');
    await sleep(this.clock, this.delayMs());
    if (refused || this.down) throw lost();
    if (fails('during')) {
      if (part) await part();
      else this.world.schedule(() => whole().catch(() => {}), this.random.between(0, LATEST_ARRIVAL_MS), 'work');
      throw lost();
    }
    const result = await whole();
    const unanswered = fails('after');
    await sleep(this.clock, this.delayMs());
    if (unanswered || this.down) throw lost();
    return result;
  }
}
