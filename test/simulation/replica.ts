import type { Service } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { hasCode, StocklineError } from '../../runtime/errors';
import type { Host } from '../../runtime/hosting/host';
import { CheckedClock } from '../../runtime/time/checked-clock';
import { sleep } from '../../runtime/time/clock';
import type { Wire } from '../../runtime/wire/wire';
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
  private readonly checkedClock: CheckedClock;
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
    this.log = faultyLog(world, this.network);
    this.checkedClock = new CheckedClock(this.clock);
    this.started = this.start();
  }

  /** A checked clock takes a while to follow a jump, and the audit must wait for the timers that it brings due. */
  get notReadyReasons(): string[] {
    const following = Math.abs(this.checkedClock.now() - this.world.clock.now()) > Math.abs(this.clock.skewMs) + 5000;
    return [...(this.host?.notReadyReasons ?? ['starting']), ...(following ? ['has the wrong time'] : [])];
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
      this.checkedClock.stop();
      this.host = null;
    });
    return this.ended;
  }

  stop(): Promise<void> {
    this.ended ??= this.started.then(async () => {
      await this.host?.stop();
      this.checkedClock.stop();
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
    const { world, checkedClock: clock, log, name } = this;
    const logger = world.loggerFor(name);
    const onFailure = (error) => this.killed || world.report('crash', `${name} ended with ${error?.stack}`);
    while (!this.host && !this.ended) {
      try {
        if (world.checksClocks) await clock.start({ log, logger, brokers: true });
        this.host = await startHost({
          connection: {
            ...world.connection,
            log,
            clock,
            logger,
            wire: throughRegistry(world.connection.wire, this.network),
          },
          services: this.services.map((service) => withFailingHandler(service, world)),
          acceptLostInput: world.acceptLostInput,
          dataDir: this.disk,
          variables: {},
          address: name,
          limits: world.limits,
          uniqueId: () => world.uniqueId(),
          onFailure,
          onHalt: ({ message }) => this.killed || world.noteHalt(message),
        });
      } catch (error) {
        if (!hasCode(error, 'unavailable')) return void onFailure(error);
        await sleep(clock, 100);
      }
    }
  }
}

/** The simulator's records are JSON, but they wait for the registry as Avro ones would. */
function throughRegistry(wire: Wire, network: Network): Wire {
  const ask = async () => {
    if (network.registryDown) throw new StocklineError('unavailable', 'the registry is not answering');
  };
  return {
    ...wire,
    encoder: (topic) => ask().then(() => wire.encoder(topic)),
    decoder(topic) {
      const decoder = wire.decoder(topic);
      const prepare = (records) => ask().then(() => decoder.prepare(records));
      return { prepare, decode: (record) => decoder.decode(record) };
    },
  };
}

/** The handler fails at its end, when it has already changed rows and written output. */
function withFailingHandler(service: Service, world: World): Service {
  const { name, processor } = service;
  if (!processor) return service;
  const open = (context) => {
    const handlers = processor.open(context);
    const handle = handlers.handle.bind(handlers);
    return Object.assign(handlers, {
      handle(message) {
        handle(message);
        if (world.failsAt(name, message)) throw new TypeError('a bug');
      },
    });
  };
  return { ...service, processor: { ...processor, open } };
}
