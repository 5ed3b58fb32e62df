import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePorts } from './free-ports';

const run = promisify(execFile);
const LOCAL = join(__dirname, '../../infra/local');
const START_LIMIT_MS = 110_000;

export type ClusterOptions = Readonly<{
  brokers?: number;
  /** One port for each broker, which clients are told to use. A proxy there forwards to the broker's `clientPort`. */
  advertisedPorts?: readonly number[];
  /** Broker settings, which override all others. */
  properties?: Readonly<Record<string, string | number>>;
  /** Extra arguments for formatting the storage, such as the first SCRAM users. */
  formatArguments?: readonly string[];
}>;

/** One Apache Kafka process, which is both a broker and a controller. */
export class Broker {
  private process: ChildProcess | undefined;

  constructor(
    readonly id: number,
    readonly clientPort: number,
    readonly directory: string,
    private readonly javaOptions: readonly string[],
  ) {}

  get running(): boolean {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  /** Starts the broker on the data that it had, and resolves once it takes connections. */
  async start(): Promise<void> {
    const logFile = join(this.directory, 'log');
    if (!this.running) {
      const log = openSync(logFile, 'a');
      this.process = spawn('java', ['-Xmx768m', ...this.javaOptions, 'kafka.Kafka', 'server.properties'], {
        cwd: this.directory,
        stdio: ['ignore', log, log],
      });
      closeSync(log);
    }
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await accepts(this.clientPort))) {
      if (!this.running || Date.now() > deadline) {
        throw new Error(`Broker ${this.id} did not start:\n${readFileSync(logFile, 'utf8').slice(-4000)}`);
      }
      await sleep(100);
    }
  }

  /** Resolves once the process has gone. SIGTERM lets it hand over its leaderships first. */
  async kill(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<void> {
    if (!this.process || !this.running) return;
    const exited = once(this.process, 'exit');
    this.process.kill(signal);
    await exited;
  }
}

export type Cluster = Readonly<{
  brokers: readonly Broker[];
  /** A value for KAFKA_BOOTSTRAP_SERVERS. */
  bootstrap: string;
  /** The same for the listener between brokers, which is never proxied, encrypted or subject to ACLs. */
  direct: string;
  /** Runs one of Kafka's own tools, such as `TopicCommand`, and resolves with its output. */
  tool(name: string, ...args: string[]): Promise<string>;
  /** Gives each partition back to its preferred leader, which moves leaders after a broker has restarted. */
  electLeaders(): Promise<void>;
  /** Kills the brokers and deletes their data. */
  close(): Promise<void>;
}>;

/** Starts a private Apache Kafka cluster on free loopback ports, for tests that would disturb the shared broker. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const { brokers: count = 1, advertisedPorts = [], properties = {}, formatArguments = [] } = options;
  const kafka = (await run(join(LOCAL, 'fetch'), ['kafka'])).stdout.trim();
  // These processes are short-lived and share the cores with the test, so the optimising compiler would not pay.
  const javaOptions = [
    ...['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', join(kafka, 'lib/*')],
    `-Dlog4j2.configurationFile=${join(LOCAL, 'kafka/log4j2.properties')}`,
  ];
  const root = mkdtempSync(join(tmpdir(), 'stockline-kafka-'));
  const ports = await freePorts(3 * count);
  const nodes = Array.from({ length: count }, (_, index) => {
    const [client = 0, internal = 0, controller = 0] = ports.slice(3 * index);
    const broker = new Broker(index + 1, client, join(root, `${index + 1}`), javaOptions);
    return { broker, client, internal, controller, advertised: advertisedPorts[index] ?? client };
  });
  const brokers = nodes.map(({ broker }) => broker);
  const replicas = Math.min(count, 3);
  const inSync = Math.max(1, replicas - 1);

  for (const { broker, client, internal, controller, advertised } of nodes) {
    const settings = {
      'node.id': broker.id,
      'controller.quorum.voters': nodes.map((node) => `${node.broker.id}@${address(node.controller)}`).join(),
      listeners: `CLIENT://${address(client)},INTERNAL://${address(internal)},CONTROLLER://${address(controller)}`,
      'advertised.listeners': `CLIENT://${address(advertised)},INTERNAL://${address(internal)}`,
      'listener.security.protocol.map': 'CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT',
      'inter.broker.listener.name': 'INTERNAL',
      'default.replication.factor': replicas,
      'offsets.topic.replication.factor': replicas,
      'transaction.state.log.replication.factor': replicas,
      'min.insync.replicas': inSync,
      'transaction.state.log.min.isr': inSync,
      // A killed broker keeps its leaderships, and cannot rejoin, until its session ends.
      'broker.heartbeat.interval.ms': 500,
      'broker.session.timeout.ms': 4000,
      ...properties,
    };
    // In a properties file, the last line for a name wins.
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
    const base = readFileSync(join(LOCAL, 'kafka/server.properties'), 'utf8');
    mkdirSync(broker.directory);
    writeFileSync(join(broker.directory, 'server.properties'), base + lines.join(''));
  }

  const direct = nodes.map(({ internal }) => address(internal)).join();
  const tool = async (name: string, ...args: string[]): Promise<string> =>
    (await run('java', [...javaOptions, `org.apache.kafka.tools.${name}`, '--bootstrap-server', direct, ...args]))
      .stdout;
  const close = async (): Promise<void> => {
    await Promise.all(brokers.map((broker) => broker.kill()));
    rmSync(root, { recursive: true, force: true });
  };

  try {
    const format = ['format', `--cluster-id=${randomUUID()}`, '--config=server.properties', ...formatArguments];
    await Promise.all(
      brokers.map(({ directory }) =>
        run('java', [...javaOptions, 'kafka.tools.StorageTool', ...format], { cwd: directory }),
      ),
    );
    await Promise.all(brokers.map((broker) => broker.start()));
  } catch (error) {
    await close();
    throw error;
  }

  return {
    brokers,
    bootstrap: nodes.map(({ advertised }) => address(advertised)).join(),
    direct,
    tool,
    async electLeaders() {
      await tool('LeaderElectionCommand', '--election-type', 'preferred', '--all-topic-partitions');
    },
    close,
  };
}

function address(port: number): string {
  return `127.0.0.1:${port}`;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
