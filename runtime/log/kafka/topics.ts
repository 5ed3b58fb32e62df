import type { TopicInfo, TopicSpec } from '../log';
import { creationSentence } from '../topic-changes';
import type { Cluster } from './cluster';
import { ADMIN_TIMEOUT_MS, atController } from './controller';
import { BrokerRefusal, Code } from './failures';
import { copiesFor, createTopic, DEFAULT_COPIES } from './topic-creation';
import { checkKafkasTopic, correctSettings, type Outcome } from './topic-settings';

const KAFKAS_TOPICS = ['__consumer_offsets', '__transaction_state'];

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

/** Returns a sentence for each change, and then one for each risk that only an operator can remove. */
export async function ensureTopics(cluster: Cluster, specs: readonly TopicSpec[], dryRun: boolean): Promise<string[]> {
  const names = specs.map(({ name }) => name);
  const existing = await describeTopics(cluster, names);
  const missing = specs.find(({ name }) => !existing.has(name));
  const copies = missing && !dryRun ? await copiesFor(cluster, missing, [...KAFKAS_TOPICS, ...existing.keys()]) : null;
  const outcomes = await Promise.all([
    ...specs.map((spec) =>
      existing.has(spec.name) ? correctSettings(cluster, spec, dryRun) : create(cluster, spec, copies),
    ),
    ...KAFKAS_TOPICS.map((topic) => checkKafkasTopic(cluster, topic)),
  ]);
  const warnings = warningsOf([...outcomes, ...(await checkCopies(cluster, [...existing.keys()]))]);
  for (const warning of warnings) cluster.options.logger.warn(warning);
  return [...outcomes.flatMap(({ changes }) => changes), ...warnings];
}

export async function deleteTopics(cluster: Cluster, names: readonly string[]): Promise<void> {
  await cluster.retry('delete the topics', async () => {
    const topics = [...(await describeTopics(cluster, names)).keys()];
    if (topics.length === 0) return;
    await atController(cluster, ({ broker }) => broker.deleteTopics({ topics, timeout: ADMIN_TIMEOUT_MS }));
  });
}

/** A dry run has null for `copies`. */
async function create(cluster: Cluster, spec: TopicSpec, copies: number | null): Promise<Outcome> {
  const { name } = spec;
  const outcome = { topic: name, changes: [creationSentence(name, spec.partitions)], warnings: [] };
  if (copies === null) return outcome;
  const config = await createTopic(cluster, spec, copies);
  await cluster.retry(`find the new topic ${name}`, async () => {
    if (!(await describeTopics(cluster, [name])).has(name)) throw new Error('the brokers do not list it yet');
  });
  return config
    ? { ...outcome, warnings: (await correctSettings(cluster, { ...spec, config }, false)).warnings }
    : outcome;
}

async function checkCopies(cluster: Cluster, names: readonly string[]): Promise<Outcome[]> {
  const { brokers, topics } = await cluster.retry('describe the topics', () => cluster.refresh(names));
  const wanted = cluster.options.replication ?? Math.min(brokers.size, DEFAULT_COPIES);
  const warning =
    `there are fewer than ${wanted} copies. Add to them with kafka-reassign-partitions.sh and raise ` +
    'min.insync.replicas to a majority, or lower STOCKLINE_REPLICATION';
  const short = topics.filter(({ name, copies }) => names.includes(name) && copies < wanted);
  return short.map(({ name }) => ({ topic: name, changes: [], warnings: [warning] }));
}

function warningsOf(outcomes: readonly Outcome[]): string[] {
  return [...new Set(outcomes.flatMap(({ warnings }) => warnings))].map((warning) => {
    const topics = outcomes.filter(({ warnings }) => warnings.includes(warning)).map(({ topic }) => topic);
    return `Warning, for ${topics.join(', ')}: ${warning}.`;
  });
}
