import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../../../client/connect';
import { stockIncrements, stockSnapshots } from '../../../schemas/topics/inbound';
import { availability } from '../../../schemas/topics/outbound';
import { SHARED_REGISTRY } from '../../support/deployment';
import { deleteTopics, SHARED_BROKER, uniquePrefix } from '../../support/kafka-log';
import type { Side } from './rig';

export type PeerTuning = { commitMs: number; threads: number };

const FETCH = join(__dirname, '../../../infra/local/fetch');
const SOURCES = ['Peer.java', 'Wire.java'].map((name) => join(__dirname, '../peer', name));

/** Compiles the peer beside its cached libraries, once for each version of its source. */
function classPath(): string {
  const cache = execFileSync(FETCH, ['kafka-streams'], { encoding: 'utf8' }).trim();
  const libraries = join(cache, 'lib/*');
  const version = createHash('sha1').update(SOURCES.map((file) => readFileSync(file)).join(''));
  const classes = join(cache, `peer-${version.digest('hex')}`);
  if (!existsSync(classes)) {
    execFileSync('javac', ['-cp', libraries, '-d', `${classes}.new`, ...SOURCES]);
    renameSync(`${classes}.new`, classes);
  }
  return `${libraries}:${classes}`;
}

/** Kafka Streams, on topics of its own that have the same settings and schemas as Stockline's. */
export async function startPeer(tuning: PeerTuning, partitions: number, channels: string[]): Promise<Side> {
  const java = ['-Xmx1g', '-XX:+UseParallelGC', '-cp', classPath()];
  const prefix = uniquePrefix();
  const variables = {
    KAFKA_BOOTSTRAP_SERVERS: SHARED_BROKER,
    SCHEMA_REGISTRY_URL: SHARED_REGISTRY,
    STOCKLINE_PREFIX: prefix,
  };
  const connection = await connect(variables);
  const topics = [stockSnapshots, stockIncrements, ...channels.map(availability)];
  const internal = ['by-sku', 'ledger.changes'].map((name) => ({ name, config: {} }));
  const specs = [...topics, ...internal].map(({ name, config }) => ({ name, config, partitions }));
  await connection.log.ensureTopics(specs, { dryRun: false });
  await connection.wire.register(topics, { dryRun: false });
  await connection.close();
  const schema = await fetch(`${SHARED_REGISTRY}/subjects/${prefix}${topics.at(-1).name}-value/versions/latest`);

  const stateDir = mkdtempSync(join(tmpdir(), 'stockline-peer-'));
  const schemaId = (await schema.json()).id;
  const properties = { ...tuning, prefix, channels, schemaId, stateDir, brokers: SHARED_BROKER };
  const flags = Object.entries({ ...properties, 'java.io.tmpdir': stateDir }).map(
    ([key, value]) => `-D${key}=${value}`,
  );
  const child = spawn('java', [...java, ...flags, 'Peer'], { stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'close');
  return {
    variables,
    processes: [{ child, stderr: '' }],
    async close() {
      child.kill('SIGKILL');
      await exited;
      await deleteTopics(SHARED_BROKER, prefix);
      rmSync(stateDir, { recursive: true });
    },
  };
}
