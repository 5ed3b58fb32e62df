import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { apply } from '../../client/admin/apply';
import type { Service } from '../../domain/service';
import { parseSettings } from '../../domain/settings';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { StocklineError } from '../../runtime/errors';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import type { Log } from '../../runtime/log/log';
import { routedQueryClient } from '../../runtime/query';
import type { Connection } from '../../runtime/service';
import { publishSettings } from '../../runtime/settings/published-settings';
import type { Limits } from '../../runtime/stages/stage';
import { VirtualClock } from '../../runtime/time/virtual-clock';
import { openWire } from '../../runtime/wire';
import type { Finding } from '../audit/findings';
import { Random } from '../audit/random';
import { type Settings, settingsWith } from '../audit/traffic/traffic';
import { injectBrokerFaults } from '../support/broker-faults';
import { OutsideWorld } from './outside';
import { Replica } from './replica';

/** Virtual time within which a healthy deployment must have done what it is asked. */
export const TIMEOUT_MS = 120_000;
const SILENT = pino({ enabled: false });
const WIRE = openWire({ registryUrl: null, output: 'json', prefix: '' });

/** When the connectors run. Those that start last find rejections that have been withdrawn. */
type Connectors = 'never' | 'throughout' | 'last';

/** The ways in which a test can plant a bug from outside. */
export type Plant = { log?(log: Log): Log; service?(service: Service): Service };
/** `incident` and `connectors` take the place of what the seed would choose. */
export type WorldOptions = {
  plant?: Plant;
  incident?: string | null;
  connectors?: Connectors;
  trace?(line: string): void;
};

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
  readonly brokers: ReturnType<typeof injectBrokerFaults>;
  /** Set if this seed runs the channels, connector and mailer services. */
  readonly outside?: OutsideWorld;
  /** Whether processes check their clocks against the log's, as they do on Kafka. */
  readonly checksClocks: boolean;
  /** How often each kind of fault has struck. */
  readonly tallies: Record<string, number> = {};
  /** Faults that have begun and not ended. */
  unhealed = 0;
  formatLevel = FORMAT_LEVEL;
  /** Given to each process that starts. */
  acceptLostInput = false;
  offlineTopic: string | null = null;
  /** The cause of the halt that this seed's incident may bring about. Any other halt is a bug. */
  allowedHalt: RegExp | null = null;
  /** Says which messages meet a bug in their handler. */
  failsAt = (_service: string, _message): boolean => false;
  readonly partitions: number;
  readonly folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'stockline-'));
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
    this.brokers = injectBrokerFaults(log);
    this.checksClocks = random.chance(0.2);
    const { connectors = random.chance(0.25) ? random.pick(['throughout', 'throughout', 'last']) : 'never' } = options;
    if (connectors !== 'never') this.outside = new OutsideWorld(this, connectors === 'last');
    this.settings = settingsWith({ staleCounts: random.pick(['discard', 'rebase']) });
    this.connection = { log, clock, logger: SILENT, wire: WIRE, queries };
    this.servicesLog = options.plant?.log?.(log) ?? log;
    this.partitions = random.pick([1, 1, 2, 2, 2, 3]);
    // These are small enough for a few hundred events to cause evictions, compactions and trims.
    this.limits = {
      cacheBytes: random.pick([0, 2 ** 18, 2 ** 20, 2 ** 24]),
      minTrimBytes: random.pick([200, 2000, 2 ** 20]),
      trimGraceMs: seed % 2 === 0 ? 0 : 500,
      minSealBytes: seed % 3 === 0 ? 0 : Infinity,
      batchWork: random.pick([8, 64, 40_000]),
      batchMs: random.pick([0, 200, 200]),
      commitGapMs: random.pick([0, 8, 60]),
    };
  }

  get running(): Replica[] {
    return this.replicas.filter(({ ended }) => !ended);
  }

  async create(formatLevel: number): Promise<void> {
    await this.apply(this.settings);
    this.formatLevel = formatLevel;
    if (formatLevel === FORMAT_LEVEL) return;
    await publishSettings(this.connection, this.partitions, parseSettings(this.settings).file, formatLevel);
  }

  /** One at a time, so that it is known which settings came last. */
  async apply(settings: World['settings']): Promise<void> {
    const { connection, partitions } = this;
    this.settings = settings;
    this.applying = this.applying.then(() => apply(connection, parseSettings(settings), { partitions }));
    await this.applying;
    this.formatLevel = FORMAT_LEVEL;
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

  /** Lets time pass until the work is done. Throws if that takes too long. */
  run<T>(work: Promise<T>): Promise<T> {
    const late = new Error('this did not end');
    let cancel: () => void;
    const timeout = new Promise<never>((_, reject) => {
      cancel = this.clock.schedule(() => reject(late), TIMEOUT_MS, 'work');
    });
    return this.clock.run(Promise.race([work, timeout])).finally(cancel);
  }

  tally(kind: string, detail = ''): void {
    this.tallies[kind] = (this.tallies[kind] ?? 0) + 1;
    this.trace(`${kind}${detail && `: ${detail}`}`);
  }

  noteHalt(reason: string): void {
    if (!this.allowedHalt?.test(reason)) this.report('halt', reason);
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
