import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../../../client/connect';
import { availability, orderOutcomes } from '../../../schemas/topics/outbound';
import { SHARED_REGISTRY } from '../../support/deployment';
import { deleteTopics, SHARED_BROKER, uniquePrefix } from '../../support/kafka-log';
import { INPUT_TOPICS } from './input';
import type { Side } from './rig';

export type PeerTuning = { commitMs: number; threads: number };
/** `tune` restarts Kafka Streams inside its JVM, and resolves once it is running. */
export type Peer = Side & { tune(tuning: PeerTuning): Promise<void> };

export const FOR_RATES: PeerTuning = { commitMs: 1000, threads: 2 };
/** The smallest that keeps 95% of its rate. The suite `peer-heap` finds it. */
export const PEER_HEAP_MB = 768;

const FETCH = join(__dirname, '../../../infra/local/fetch');
const SOURCE = join(__dirname, '../peer');

/** Compiles the peer beside its cached libraries, once for each version of its source. */
function classPath(): string {
  const cache = execFileSync(FETCH, ['kafka-streams'], { encoding: 'utf8' }).trim();
  const libraries = join(cache, 'lib/*');
  const files = readdirSync(SOURCE).map((name) => join(SOURCE, name));
  const version = createHash('sha1').update(files.map((file) => readFileSync(file)).join(''));
  const classes = join(cache, `peer-${version.digest('hex')}`);
  if (!existsSync(classes)) {
    execFileSync('javac', ['-cp', libraries, '-d', `${classes}.new`, ...files]);
    renameSync(`${classes}.new`, classes);
  }
  return `${libraries}:${classes}`;
}

/** Kafka Streams, on topics of its own that have the same settings and schemas as Stockline's. */
export async function startPeer(heapMb: number, partitions: number, channels: string[]): Promise<Peer> {
  const java = [`-Xmx${heapMb}m`, '-XX:+UseParallelGC', '-XX:+ExitOnOutOfMemoryError', '-cp', classPath()];
  const prefix = uniquePrefix();
  const variables = {
    KAFKA_BOOTSTRAP_SERVERS: SHARED_BROKER,
    SCHEMA_REGISTRY_URL: SHARED_REGISTRY,
    STOCKLINE_PREFIX: prefix,
  };
  const connection = await connect(variables);
  const topics = [...INPUT_TOPICS, orderOutcomes, ...channels.map(availability)];
  const internal = ['by-sku', 'ledger.changes'].map((name) => ({ name, config: {} }));
  const specs = [...topics, ...internal].map(({ name, config }) => ({ name, config, partitions }));
  await connection.log.ensureTopics(specs, { dryRun: false });
  await connection.wire.register(topics, { dryRun: false });
  await connection.close();
  const schemaOf = async ({ name }) =>
    (await (await fetch(`${SHARED_REGISTRY}/subjects/${prefix}${name}-value/versions/latest`)).json()).id;

  const stateDir = mkdtempSync(join(tmpdir(), 'stockline-peer-'));
  const schemas = { availabilitySchema: await schemaOf(topics.at(-1)), outcomeSchema: await schemaOf(orderOutcomes) };
  const properties = { ...schemas, prefix, channels, stateDir, brokers: SHARED_BROKER, 'java.io.tmpdir': stateDir };
  const flags = Object.entries(properties).map(([key, value]) => `-D${key}=${value}`);
  const child = spawn('java', [...java, ...flags, 'Peer'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'close');
  return {
    variables,
    processes: [{ child, stderr: '' }],
    async tune({ commitMs, threads }) {
      child.stdin.write(`${commitMs} ${threads}\n`);
      await Promise.race([once(child.stdout, 'data'), exited]);
    },
    async close() {
      child.kill('SIGKILL');
      await exited;
      await deleteTopics(SHARED_BROKER, prefix);
      rmSync(stateDir, { recursive: true });
    },
  };
}
