import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { apply } from '../../client/admin/apply';
import type { Service } from '../../domain/service';
import { parseSettings } from '../../domain/settings';
import { StocklineError } from '../../runtime/errors';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import type { Log } from '../../runtime/log/log';
import { routedQueryClient } from '../../runtime/query';
import type { Connection } from '../../runtime/service';
import type { Limits } from '../../runtime/stages/stage';
import { VirtualClock } from '../../runtime/time/virtual-clock';
import { openWire } from '../../runtime/wire';
import type { Finding } from '../audit/findings';
import { Random } from '../audit/random';
import { type Settings, settingsWith } from '../audit/traffic';
import { Replica } from './replica';

const SILENT = pino({ enabled: false });
const WIRE = openWire({ registryUrl: null, output: 'json', prefix: '' });

/** The ways in which a test can plant a bug from outside. */
export type Plant = { log?(log: Log): Log; service?(service: Service): Service };
export type WorldOptions = { plant?: Plant; trace?(line: string): void };

/** Its wall clock runs on with its timers, and `wallMs` moves it further. */
class RunningClock extends VirtualClock {
  override now(): number {
    return this.wallMs + Math.floor(this.elapsed());
  }
}

/** One seed's deployment: the log, the processes and their disks. */
export class World {
  readonly random: Random;
  readonly clock = new RunningClock(Date.UTC(2026, 2, 1));
  /** For producers and the auditor, whom no fault touches. */
  readonly connection: Connection;
  readonly servicesLog: Log;
  readonly limits: Partial<Limits>;
  readonly findings: Finding[] = [];
  /** Every process that there has been. */
  readonly replicas: Replica[] = [];
  settings: Settings;
  private readonly partitions: number;
  private readonly folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'stockline-'));
  private applying: Promise<unknown> = Promise.resolve();
  private ids = 0;

  constructor(
    seed: number,
    private readonly options: WorldOptions,
  ) {
    const { clock } = this;
    const random = new Random(Math.imul(seed, 0x2c1b3c6d));
    const log = openEmbeddedLog({ file: null, prefix: '', clock });
    const queries = routedQueryClient({ log, clock }, (...question) => this.ask(...question));
    this.random = random;
    this.settings = settingsWith({ staleCounts: random.pick(['discard', 'rebase']) });
    this.connection = { log, clock, logger: SILENT, wire: WIRE, queries };
    this.servicesLog = options.plant?.log?.(log) ?? log;
    this.partitions = random.pick([1, 1, 2, 2, 2, 3]);
    // These are small enough for a few hundred events to cause evictions, laps and trims.
    this.limits = {
      cacheBytes: random.pick([0, 2 ** 18, 2 ** 20, 2 ** 24]),
      minTrimBytes: random.pick([200, 2000, 2 ** 20]),
      batchWork: random.pick([8, 64, 40_000]),
      commitGapMs: random.pick([0, 8, 60]),
    };
  }

  get running(): Replica[] {
    return this.replicas.filter(({ ended }) => !ended);
  }

  /** One at a time, so that it is known which settings came last. */
  async apply(settings: World['settings']): Promise<void> {
    const { connection, partitions } = this;
    this.settings = settings;
    this.applying = this.applying.then(() => apply(connection, parseSettings(settings), { partitions }));
    await this.applying;
  }

  /** Starts a new process on a disk of its own. */
  add(services: readonly Service[]): void {
    const name = `${services.map((service) => service.name).join('+')}.${this.replicas.length}`;
    const planted = services.map((service) => this.options.plant?.service?.(service) ?? service);
    this.replicas.push(new Replica(this, name, planted, join(this.folder, name)));
  }

  restart({ name, services, disk }: Replica): void {
    this.trace(`${name} starts again`);
    this.replicas.push(new Replica(this, name, services, disk));
  }

  after(ms: number, action: () => void): void {
    this.clock.schedule(action, ms, 'work');
  }

  report(check: Finding['check'], message: string): void {
    this.findings.push({ check, message });
  }

  uniqueId(): string {
    return String(++this.ids);
  }

  trace(line: string): void {
    this.options.trace?.(`${(this.clock.elapsed() / 1000).toFixed(3).padStart(8)} ${line}`);
  }

  loggerFor(name: string) {
    if (!this.options.trace) return SILENT;
    return pino({ base: null, timestamp: false }, { write: (line) => this.trace(`  ${name} ${line.trim()}`) });
  }

  async close(): Promise<void> {
    await this.connection.log.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async ask(service: string, partition: number, name: string, args: unknown): Promise<unknown> {
    const members = await this.connection.log.members(`stockline-${service}`);
    const owner = members.find(({ tasks }) => tasks.includes(partition));
    const host = this.running.find((replica) => replica.name === owner?.address)?.host;
    if (!host) throw new StocklineError('unavailable', `${service} partition ${partition} has no owner`);
    return host.ask(service, partition, name, args);
  }
}
