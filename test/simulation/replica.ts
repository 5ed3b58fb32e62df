import type { Service } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { hasCode } from '../../runtime/errors';
import type { Host } from '../../runtime/hosting/host';
import { sleep } from '../../runtime/time/clock';
import { startHost } from '../../services/hosting';
import { type FaultyLog, faultyLog } from './faulty-log';
import { Network } from './network';
import { ProcessClock } from './process-clock';
import type { World } from './world';

/** One life of one process. Its disk outlives it. */
export class Replica {
  readonly clock: ProcessClock;
  readonly network: Network;
  readonly log: FaultyLog;
  host: Host<Settings> | null = null;
  /** Set once it has been killed or told to stop, and resolved when its files are closed. */
  ended: Promise<void> | null = null;
  private readonly started: Promise<void>;
  private killed = false;

  constructor(
    private readonly world: World,
    readonly name: string,
    readonly services: readonly Service[],
    readonly disk: string,
  ) {
    this.clock = new ProcessClock(world.clock);
    this.network = new Network(world.clock, this.clock, world.random);
    this.log = faultyLog(world.servicesLog, this.network);
    this.started = this.start();
  }

  /** Nothing more of its reaches the log, and the group notices only when its session ends. */
  kill(): Promise<void> {
    if (this.killed) return this.ended;
    this.killed = true;
    this.network.down = true;
    this.clock.thaw();
    this.ended = this.started.then(async () => {
      this.world.after(this.world.random.between(0, 600), () => this.expire(Infinity));
      await this.host?.abandon();
      this.host = null;
    });
    return this.ended;
  }

  stop(): Promise<void> {
    this.ended ??= this.started.then(async () => {
      await this.host?.stop();
      this.host = null;
    });
    return this.ended;
  }

  reconnect(): void {
    this.network.down = this.killed;
  }

  expire(unawareMs: number): void {
    for (const membership of this.log.memberships) membership.expire(unawareMs);
  }

  private async start(): Promise<void> {
    const { world, clock, log, name } = this;
    const onFailure = (error) => this.killed || world.report('crash', `${name} ended with ${error?.stack}`);
    while (!this.host && !this.ended) {
      try {
        this.host = await startHost({
          connection: { ...world.connection, log, clock, logger: world.loggerFor(name) },
          services: this.services,
          dataDir: this.disk,
          variables: {},
          address: name,
          limits: world.limits,
          uniqueId: () => world.uniqueId(),
          onFailure,
          onHalt: onFailure,
        });
      } catch (error) {
        if (!hasCode(error, 'unavailable')) return void onFailure(error);
        await sleep(clock, 100);
      }
    }
  }
}
