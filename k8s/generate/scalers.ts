import { groupOf, type TopicBase } from '../../runtime/topic';
import type { Deployment } from './deployment';

const MIN_REPLICAS = 2;
/** The lag that one replica may carry. On a packed topic, each record is a whole batch. */
const LAG_PER_REPLICA = { events: 50_000, packs: 500 };
/** Each change of size moves partitions, which then restore, so a pool that has grown is kept for a while. */
const SHRINK_AFTER_SECONDS = 1800;
const STATELESS = ['increments'];
/** A new replica reads all the history of its partitions. KEDA would take that for lag, and add more. */
const NOT_SCALED = 'changelog';

/** One scaler for each service that reads a topic of many partitions. The others cannot use a second replica. */
export function scaledObjects(deployment: Deployment): object[] {
  const shared = deployment.topics.filter(({ partitions, reader }) => partitions !== 'one' && reader !== NOT_SCALED);
  const services = new Set(shared.flatMap(({ reader }) => reader ?? []));
  return [...services].map((service) => ({
    apiVersion: 'keda.sh/v1alpha1',
    kind: 'ScaledObject',
    metadata: { name: `stockline-${service}`, labels: { 'app.kubernetes.io/name': 'stockline' } },
    spec: {
      scaleTargetRef: {
        kind: STATELESS.includes(service) ? 'Deployment' : 'StatefulSet',
        name: `stockline-${service}`,
      },
      minReplicaCount: Math.min(MIN_REPLICAS, deployment.variables.STOCKLINE_PARTITIONS),
      maxReplicaCount: deployment.variables.STOCKLINE_PARTITIONS,
      advanced: {
        horizontalPodAutoscalerConfig: {
          behavior: { scaleDown: { stabilizationWindowSeconds: SHRINK_AFTER_SECONDS } },
        },
      },
      triggers: shared.filter(({ reader }) => reader === service).map((topic) => trigger(deployment, service, topic)),
    },
  }));
}

function trigger({ variables }: Deployment, service: string, topic: TopicBase): object {
  const { KAFKA_SECURITY_PROTOCOL: protocol, KAFKA_SASL_MECHANISM: mechanism, STOCKLINE_PREFIX: prefix } = variables;
  const sasl = mechanism === 'PLAIN' ? 'plaintext' : mechanism.replace('SCRAM-SHA-', 'scram_sha');
  return {
    type: 'kafka',
    metadata: {
      bootstrapServers: variables.KAFKA_BOOTSTRAP_SERVERS,
      consumerGroup: prefix + groupOf(service),
      topic: prefix + topic.name,
      lagThreshold: String('codec' in topic ? LAG_PER_REPLICA.packs : LAG_PER_REPLICA.events),
      offsetResetPolicy: 'earliest',
      tls: protocol.endsWith('SSL') ? 'enable' : 'disable',
      sasl: protocol.startsWith('SASL') ? sasl : 'none',
    },
    ...(protocol === 'PLAINTEXT' ? {} : { authenticationRef: { name: 'stockline' } }),
  };
}
