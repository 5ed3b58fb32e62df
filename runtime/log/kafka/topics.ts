import type { TopicInfo, TopicSpec } from '../log';
import { creationSentence, settingSentence, wrongSettings } from '../topic-changes';
import type { Cluster } from './cluster';
import type { Work } from './connections';
import { BrokerRefusal, Code, isRefusal } from './failures';
import { setConfigRequest, TOPIC_RESOURCE } from './requests';

const CREATE_TIMEOUT_MS = 10_000;
const DEFAULT_REPLICATION = 3;

export function describeTopics(cluster: Cluster, names: readonly string[]): Promise<Map<string, TopicInfo>> {
  return cluster.retry('describe the topics', async () => {
    const found = new Map<string, TopicInfo>();
    for (const { name, error, id, leaders } of (await cluster.refresh(names)).topics) {
      if (!names.includes(name) || error === Code.unknownTopic) continue;
      if (error !== Code.none) throw new BrokerRefusal(error, `the broker refused to describe ${name}`);
      found.set(name, { id, partitions: leaders.length });
    }
    return found;
  });
}

export async function ensureTopics(cluster: Cluster, specs: readonly TopicSpec[], dryRun: boolean): Promise<string[]> {
  const existing = await describeTopics(
    cluster,
    specs.map(({ name }) => name),
  );
  const changes = await Promise.all(
    specs.map(async (spec) => {
      if (existing.has(spec.name)) return correct(cluster, spec, dryRun);
      if (!dryRun) await create(cluster, spec);
      return [creationSentence(spec.name, spec.partitions)];
    }),
  );
  return changes.flat();
}

export async function deleteTopics(cluster: Cluster, names: readonly string[]): Promise<void> {
  await cluster.retry('delete the topics', async () => {
    const topics = [...(await describeTopics(cluster, names)).keys()];
    if (topics.length === 0) return;
    await atController(cluster, ({ broker }) => broker.deleteTopics({ topics, timeout: CREATE_TIMEOUT_MS }));
  });
}

async function create(cluster: Cluster, { name, partitions, config }: TopicSpec): Promise<void> {
  await cluster.retry(`create the topic ${name}`, async () => {
    const { brokers } = await cluster.refresh([]);
    const replicationFactor = cluster.options.replication ?? Math.min(brokers.size, DEFAULT_REPLICATION);
    // A write needs a majority of three or more copies. With two, one broker may still be restarted.
    const settings = { 'min.insync.replicas': String(Math.ceil(replicationFactor / 2)), ...config };
    const configEntries = Object.entries(settings).map(([setting, value]) => ({ name: setting, value }));
    const topics = [{ topic: name, numPartitions: partitions, replicationFactor, configEntries }];
    try {
      await atController(cluster, ({ broker }) => broker.createTopics({ topics, timeout: CREATE_TIMEOUT_MS }));
    } catch (error) {
      // An earlier try, or another process, got there first.
      if (!isRefusal(error, Code.topicExists)) throw error;
    }
  });
  await cluster.retry(`find the new topic ${name}`, async () => {
    if (!(await describeTopics(cluster, [name])).has(name)) throw new Error('the brokers do not list it yet');
  });
}

async function correct(cluster: Cluster, spec: TopicSpec, dryRun: boolean): Promise<string[]> {
  const { name } = spec;
  const request = { resources: [{ type: TOPIC_RESOURCE, name, configNames: Object.keys(spec.config) }] };
  const { resources } = await cluster.retry(`read the settings of the topic ${name}`, () =>
    atController(cluster, ({ broker }) => broker.describeConfigs(request)),
  );
  const entries = resources.flatMap(({ configEntries }) => configEntries);
  const wrong = wrongSettings(spec, Object.fromEntries(entries.map((each) => [each.configName, each.configValue])));
  if (wrong.length > 0 && !dryRun) {
    await cluster.retry(`change the settings of the topic ${name}`, () =>
      atController(cluster, (connection) => connection.send(setConfigRequest(name, wrong))),
    );
  }
  return wrong.map((setting) => settingSentence(name, setting));
}

async function atController<Answer>(cluster: Cluster, work: Work<Answer>): Promise<Answer> {
  const { brokers, controller } = await cluster.refresh([]);
  const address = brokers.get(controller);
  if (!address) throw new Error('the cluster has no controller');
  return cluster.connections.use(address, 'admin', work);
}
