import { join } from 'node:path';
import { pino } from 'pino';
import { apply } from '../client/admin/apply';
import { sendEvents } from '../client/topics/send';
import { parseSettings, type Settings } from '../domain/settings';
import { unavailable } from '../runtime/errors';
import type { Host } from '../runtime/hosting/host';
import { openEmbeddedLog } from '../runtime/log/embedded';
import { IDLE_MS } from '../runtime/processor/session';
import { routedQueryClient } from '../runtime/query';
import type { Connection } from '../runtime/service';
import type { Limits } from '../runtime/stages/stage';
import { VirtualClock } from '../runtime/time/virtual-clock';
import { openWire } from '../runtime/wire';
import { loadServices, SERVICE_NAMES, startHost } from '../services/hosting';

/** Long enough for every service that is running to finish what it can. */
const STALLED_SETTLE_MS = 5000;

export type SandboxOptions = Readonly<{
  /** As in a settings file. */
  settings?: unknown;
  partitions?: number;
  now?: number;
  variables?: Readonly<Record<string, string>>;
  limits?: Partial<Limits>;
  acceptLostInput?: boolean;
  /** Keeps the log and the services' files there, and not in memory. */
  dataDir?: string;
  /** Lets a partition halt, as in production. Otherwise `settle` throws the halt. */
  allowHalts?: boolean;
}>;

/** The production services on the in-memory log, under a clock that the caller moves. Nothing is stored. */
export class Sandbox {
  readonly clock: VirtualClock;
  /** Its calls wait on the virtual clock, so pass their promises to `run`. */
  readonly connection: Connection;
  readonly hosts = new Map<string, Host<Settings>>();
  private failure: { error: unknown } | null = null;
  private readonly stopped = new Set<string>();
  private ids = 0;

  /** One that is made this way has no topics and no services yet. */
  constructor(private readonly options: SandboxOptions) {
    const clock = new VirtualClock(options.now ?? Date.now());
    const log = openEmbeddedLog({
      file: options.dataDir ? join(options.dataDir, 'log.sqlite') : null,
      prefix: '',
      clock,
    });
    this.clock = clock;
    this.connection = {
      log,
      clock,
      logger: pino({ enabled: false }),
      wire: openWire({ registryUrl: null, output: 'json', prefix: '' }),
      queries: routedQueryClient({ log, clock }, async (service, partition, name, args) => {
        const host = this.hosts.get(service);
        if (!host) throw unavailable(`no ${service} service is running`);
        // The round trip makes an answer what it would be over HTTP.
        return JSON.parse(JSON.stringify((await host.ask(service, partition, name, args)) ?? null));
      }),
    };
  }

  static async start(options: SandboxOptions = {}): Promise<Sandbox> {
    const sandbox = new Sandbox(options);
    await sandbox.apply(options.settings);
    await sandbox.startAll();
    return sandbox;
  }

  startAll(): Promise<void> {
    // The gateway only answers requests, and a sandbox has no port.
    return this.startServices(...SERVICE_NAMES.filter((name) => name !== 'gateway'));
  }

  async apply(settings: unknown): Promise<void> {
    const partitions = this.options.partitions ?? 3;
    await this.run(apply(this.connection, parseSettings(settings), { partitions, dryRun: false }));
    await this.settle();
  }

  /** Puts events on their topics and lets them settle. They reach the log together, so they may race. */
  async send(...events: readonly Readonly<{ topic: string; value: unknown }>[]): Promise<void> {
    await this.run(sendEvents(this.connection, events));
    await this.settle();
  }

  /** Sets the wall clock, and runs the timers that are due. */
  async setTime(now: number): Promise<void> {
    this.clock.wallMs = now;
    await this.clock.advance(IDLE_MS);
    await this.settle();
  }

  /** Runs until nothing is left to do. While a service is stopped, others may wait on it for ever, so it runs a while. */
  async settle(): Promise<void> {
    await (this.stopped.size > 0 ? this.clock.advance(STALLED_SETTLE_MS) : this.clock.drain());
    if (this.failure) throw this.failure.error;
  }

  run<T>(promise: Promise<T>): Promise<T> {
    return this.clock.run(promise);
  }

  /** A service that starts again has no files, and restores from its journal. */
  async startServices(...names: string[]): Promise<void> {
    for (const service of await loadServices(names)) {
      const started = startHost({
        connection: this.connection,
        services: [service],
        dataDir: this.options.dataDir ?? null,
        variables: this.options.variables ?? {},
        address: service.name,
        limits: this.options.limits,
        acceptLostInput: this.options.acceptLostInput,
        uniqueId: () => String(++this.ids),
        onFailure: (error) => this.fail(error),
        onHalt: this.options.allowHalts ? undefined : (halt) => this.fail(halt),
      });
      this.hosts.set(service.name, await this.run(started));
      this.stopped.delete(service.name);
    }
    await this.settle();
  }

  async stopServices(...names: string[]): Promise<void> {
    await this.run(Promise.all(names.map((name) => this.hosts.get(name)?.stop())));
    for (const name of names) {
      this.hosts.delete(name);
      this.stopped.add(name);
    }
  }

  async close(): Promise<void> {
    await this.run(Promise.all([...this.hosts.values()].map((host) => host.abandon())));
    await this.run(this.connection.log.close());
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    // The others would wait on the failed service for ever.
    for (const host of this.hosts.values()) void host.abandon();
  }
}
