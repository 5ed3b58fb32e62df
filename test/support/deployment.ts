import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { apply } from '../../client/admin/apply';
import { waitUntilCaughtUp } from '../../client/admin/status';
import { connect, type OpenConnection } from '../../client/connect';
import { allRows } from '../../client/queries/pages';
import { readTopic } from '../../client/topics/read-topic';
import { type Event, sendEvents } from '../../client/topics/send';
import { parseSettings } from '../../domain/settings';
import { type Report, reportOf } from '../../sandbox/simulation-report';
import { eventually } from './eventually';
import { deleteTopics, SHARED_BROKER, uniquePrefix } from './kafka-log';
import { BASE_SETTINGS } from './scenario';

/** Tests of real processes run what `npm run build` made. */
export const BIN = join(__dirname, '../../dist/cli/main.js');
export const SHARED_REGISTRY = process.env.SCHEMA_REGISTRY_URL || 'http://127.0.0.1:8081/apis/ccompat/v6';

export type DeploymentOptions = {
  log: 'kafka' | 'embedded';
  /** Laid over two channels, web and amazon, with no buffer. Null leaves it to the test to run `apply`. */
  settings?: object | null;
  partitions?: number;
  /** Laid over the defaults. An empty SCHEMA_REGISTRY_URL gives JSON on Kafka. */
  variables?: Record<string, string>;
};

/** One `stockline run`. */
export class RunningProcess {
  readonly logs: Record<string, unknown>[] = [];
  stderr = '';
  readonly child: ChildProcess;
  readonly exited: Promise<number | null>;

  constructor(
    readonly args: string[],
    readonly variables: Record<string, string>,
    cwd: string,
    bin = BIN,
  ) {
    this.child = spawn(process.execPath, [bin, 'run', ...args], { env: variables, cwd });
    createInterface(this.child.stdout).on('line', (line) => this.logs.push(JSON.parse(line)));
    this.child.stderr.on('data', (text) => {
      this.stderr += text;
    });
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  get url(): string {
    return `http://${this.logs.find(({ msg }) => msg === 'started')?.address}`;
  }

  get dataDir(): string {
    return this.variables.STOCKLINE_DATA_DIR;
  }

  async ready(timeoutMs?: number): Promise<this> {
    await eventually(async () => {
      if (this.child.exitCode !== null) return;
      if (this.url.endsWith('undefined')) throw new Error('it has not started');
      const response = await fetch(`${this.url}/readyz`);
      const body = await response.text();
      if (!response.ok) throw new Error(`it is not ready: ${body}`);
    }, timeoutMs);
    if (this.child.exitCode !== null) throw new Error(`stockline run exited: ${this.stderr}`);
    return this;
  }

  /** Returns its exit code. */
  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }
}

/** A deployment of its own, on the shared broker or an embedded log, with real processes. Always `close` it. */
export class Deployment {
  readonly processes: RunningProcess[] = [];

  private constructor(
    readonly folder: string,
    readonly variables: Record<string, string>,
    readonly connection: OpenConnection,
    private readonly partitions: number,
  ) {}

  static async create({ log, settings, partitions = 3, variables }: DeploymentOptions): Promise<Deployment> {
    const folder = mkdtempSync(join(tmpdir(), 'stockline-'));
    const kafka = {
      KAFKA_BOOTSTRAP_SERVERS: SHARED_BROKER,
      SCHEMA_REGISTRY_URL: SHARED_REGISTRY,
      STOCKLINE_PREFIX: uniquePrefix(),
    };
    const all = {
      PATH: process.env.PATH,
      STOCKLINE_DATA_DIR: join(folder, 'data'),
      STOCKLINE_HTTP: '127.0.0.1:0',
      ...(log === 'kafka' && kafka),
      ...variables,
    };
    const deployment = new Deployment(folder, all, await connect(all), partitions);
    if (settings !== null) await deployment.apply(settings);
    return deployment;
  }

  get prefix(): string {
    return this.connection.machine.prefix;
  }

  async apply(settings: object = {}): Promise<void> {
    await apply(this.connection, parseSettings({ ...BASE_SETTINGS, ...settings }), { partitions: this.partitions });
  }

  /** Starts a process and does not wait for it. On Kafka it gets a disk of its own, unless `variables` names one. */
  spawn(args: string[] = [], variables: Record<string, string> = {}, bin = BIN): RunningProcess {
    const disk = this.connection.machine.usesKafka && {
      STOCKLINE_DATA_DIR: join(this.folder, `disk-${this.processes.length}`),
    };
    const running = new RunningProcess(args, { ...this.variables, ...disk, ...variables }, this.folder, bin);
    this.processes.push(running);
    return running;
  }

  /** With no names it runs every service. */
  run(...services: string[]): Promise<RunningProcess> {
    return this.spawn(services).ready();
  }

  /** Runs a command, and never rejects. */
  cli(args: string[], input = '', bin = BIN): Promise<{ code: number; stdout: string; stderr: string }> {
    return new Promise((resolve) => {
      const options = { env: this.variables, cwd: this.folder, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [bin, ...args], options, (_error, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Writes a file where commands run, and returns its path. */
  file(name: string, content: string | Buffer): string {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  send(events: Iterable<Event>): Promise<void> {
    return sendEvents(this.connection, events);
  }

  async settle(timeoutMs = 90_000): Promise<void> {
    await waitUntilCaughtUp(this.connection, timeoutMs).catch((error) => {
      const warnings = this.processes.flatMap(({ logs }) => logs.filter(({ level }) => level !== 'info').slice(-5));
      throw new Error(
        [error.message, ...this.processes.map(({ stderr }) => stderr), JSON.stringify(warnings)].join('\n'),
      );
    });
  }

  async values(topic: string) {
    return (await allRows(readTopic(this.connection, topic))).map(({ value }) => value);
  }

  /** What `simulate` would print. The ledger and auctions services must be running. */
  report(): Promise<Report> {
    return reportOf(this.connection);
  }

  async close(): Promise<void> {
    await Promise.all(this.processes.map((running) => running.stop('SIGKILL')));
    await this.connection.close();
    if (this.variables.KAFKA_BOOTSTRAP_SERVERS === SHARED_BROKER) await deleteTopics(SHARED_BROKER, this.prefix);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
