import { misconfigured } from '../../errors';
import type { TopicSpec } from '../log';
import { settingSentence, wrongSettings } from '../topic-changes';
import type { Cluster } from './cluster';
import { atController, tryAtController } from './controller';
import { setConfigRequest, TOPIC_RESOURCE } from './requests';

export const UNCLEAN_ELECTIONS = 'unclean.leader.election.enable';
/** An invalid setting, an invalid request and a policy violation: rented services refuse a setting with any of them. */
export const REFUSED_SETTING = [40, 42, 44];

/** The settings that Stockline runs without where a service does not allow them, and what that costs. */
export const DISPENSABLE: Readonly<Record<string, string>> = {
  'segment.bytes': 'disk space is freed later',
  'segment.ms': 'disk space is freed later',
  'min.compaction.lag.ms': 'a reader that lags may miss versions, and "stockline verify" may report them as gaps',
  'min.insync.replicas': "the cluster's own value decides how many copies hold a write",
  [UNCLEAN_ELECTIONS]: 'committed stock can be lost when a broker fails. Turn it off for the cluster',
};

/** What was done to a topic. Topics that share a warning are named together. */
export type Outcome = Readonly<{ topic: string; changes: string[]; warnings: string[] }>;

export async function correctSettings(cluster: Cluster, spec: TopicSpec, dryRun: boolean): Promise<Outcome> {
  const { name } = spec;
  const actual = await cluster.retry(`read the settings of the topic ${name}`, () =>
    readSettings(cluster, name, [...Object.keys(spec.config), UNCLEAN_ELECTIONS]),
  );
  const wrong = wrongSettings(spec, actual);
  if (actual[UNCLEAN_ELECTIONS] === 'true') wrong.push([UNCLEAN_ELECTIONS, 'false']);
  const outcome: Outcome = { topic: name, changes: [], warnings: [] };
  // One at a time, so that a setting that is refused does not take the others with it.
  for (const setting of wrong) {
    const [key, value] = setting;
    const action = `set ${key} of the topic ${name} to ${value}`;
    const refusal = dryRun
      ? null
      : await tryAtController(cluster, action, REFUSED_SETTING, (to) => to.send(setConfigRequest(name, [setting])));
    if (!refusal) outcome.changes.push(settingSentence(name, setting));
    else if (key in DISPENSABLE) outcome.warnings.push(`the cluster refuses ${key}=${value}, so ${DISPENSABLE[key]}`);
    else
      throw misconfigured(`Cannot ${action}: ${refusal.message}. Set it with the cluster's own tools, and apply again`);
  }
  return outcome;
}

/** Kafka's own topics hold our offsets and transactions. Few logins may read their settings, so a failure is no fault. */
export async function checkKafkasTopic(cluster: Cluster, topic: string): Promise<Outcome> {
  const actual = await readSettings(cluster, topic, [UNCLEAN_ELECTIONS]).catch(() => null);
  const unclean = actual?.[UNCLEAN_ELECTIONS] === 'true';
  return {
    topic,
    changes: [],
    warnings: unclean ? [`${UNCLEAN_ELECTIONS} is on, so ${DISPENSABLE[UNCLEAN_ELECTIONS]}`] : [],
  };
}

async function readSettings(cluster: Cluster, name: string, configNames: string[]): Promise<TopicSpec['config']> {
  const request = { resources: [{ type: TOPIC_RESOURCE, name, configNames }] };
  const { resources } = await atController(cluster, ({ broker }) => broker.describeConfigs(request));
  const entries = resources.flatMap(({ configEntries }) => configEntries);
  return Object.fromEntries(entries.map((each) => [each.configName, each.configValue]));
}
