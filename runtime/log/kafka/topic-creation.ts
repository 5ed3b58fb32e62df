import { misconfigured } from '../../errors';
import type { TopicSpec } from '../log';
import type { Cluster } from './cluster';
import { ADMIN_TIMEOUT_MS, tryAtController } from './controller';
import { type BrokerRefusal, Code, throwIfRefused } from './failures';
import { type Api, type Exchange, exchange, RequestWriter } from './protocol';
import { DISPENSABLE, REFUSED_SETTING, UNCLEAN_ELECTIONS } from './topic-settings';

const CREATE_TOPICS: Api = { apiKey: 19, apiVersion: 2 };
const INVALID_REPLICATION = 38;
export const DEFAULT_COPIES = 3;

/**
 * Three copies, or one on each broker of a smaller cluster. Metadata lists only the brokers that are up, so the
 * controller is asked what it would accept: under KRaft it counts those that are down too. Under ZooKeeper it does
 * not, so the copies of the `known` topics are a floor.
 */
export async function copiesFor(cluster: Cluster, sample: TopicSpec, known: readonly string[]): Promise<number> {
  if (cluster.options.replication) return cluster.options.replication;
  const { brokers, topics } = await cluster.retry('count the brokers', () => cluster.refresh(known));
  const floor = Math.max(brokers.size, ...topics.map(({ copies }) => copies).filter(Number.isFinite));
  let copies = DEFAULT_COPIES;
  for (; copies > floor; copies--) {
    const request = createRequest({ ...sample, config: {} }, copies, true);
    const codes = [INVALID_REPLICATION, Code.topicExists, ...REFUSED_SETTING];
    if (!(await tryAtController(cluster, `create the topic ${sample.name}`, codes, (to) => to.send(request)))) break;
  }
  return copies;
}

/** Returns the settings that are still to be made, one by one, because the cluster refused them together. */
export async function createTopic(
  cluster: Cluster,
  spec: TopicSpec,
  copies: number,
): Promise<TopicSpec['config'] | null> {
  const action = `create the topic ${spec.name}`;
  const create = async (config: TopicSpec['config']): Promise<BrokerRefusal | null> => {
    const request = createRequest({ ...spec, config }, copies, false);
    const codes = [Code.topicExists, INVALID_REPLICATION, ...REFUSED_SETTING];
    const refusal = await tryAtController(cluster, action, codes, (to) => to.send(request));
    if (refusal?.code === INVALID_REPLICATION) {
      const advice =
        'Start the brokers that are down, or set STOCKLINE_REPLICATION to no more than the number of brokers';
      throw misconfigured(`Cannot ${action} with ${copies} copies: ${refusal.message}. ${advice}`);
    }
    // An earlier try, or another process, may have got there first.
    return refusal?.code === Code.topicExists ? null : refusal;
  };
  // A write needs a majority of three or more copies. With two, one broker may still be restarted.
  const config = { 'min.insync.replicas': String(Math.ceil(copies / 2)), ...spec.config };
  if (!(await create({ ...config, [UNCLEAN_ELECTIONS]: 'false' }))) return null;

  const needed = Object.entries(config).filter(([setting]) => !(setting in DISPENSABLE));
  const refusal = await create(Object.fromEntries(needed));
  if (!refusal) return config;
  const settings = [`${spec.partitions} partitions`, `${copies} copies`, ...needed.map((pair) => pair.join('='))];
  throw misconfigured(
    `Cannot ${action}: ${refusal.message}. It needs ${settings.join(', ')}. ` +
      "Have the cluster allow that, or create the topic with the cluster's own tools, and apply again",
  );
}

/** kafkajs's own request drops the broker's message, which alone says what was refused. */
function createRequest({ name, partitions, config }: TopicSpec, copies: number, validateOnly: boolean): Exchange<void> {
  // The replicas are not assigned by hand.
  const to = new RequestWriter().int32(1).string(name).int32(partitions).int16(copies).int32(0);
  to.array(Object.entries(config), ([setting, value]) => to.string(setting).string(value));
  to.int32(ADMIN_TIMEOUT_MS).int8(Number(validateOnly));
  return exchange(CREATE_TOPICS, to, (from) => {
    from.throttle().skip(4).string();
    throwIfRefused(from.int16(), from.string());
  });
}
