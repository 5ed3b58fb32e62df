import { createHash } from 'node:crypto';
import type { Deployment } from './deployment';

const RESOURCE_NAME = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;

export function kafkaTopics({ variables, topics }: Deployment): object[] {
  const replicas = variables.STOCKLINE_REPLICATION;
  return topics.map(({ name, partitions, config }) => ({
    apiVersion: 'kafka.strimzi.io/v1',
    kind: 'KafkaTopic',
    metadata: {
      name: resourceName(variables.STOCKLINE_PREFIX + name),
      labels: { 'app.kubernetes.io/name': 'stockline' },
    },
    spec: {
      topicName: variables.STOCKLINE_PREFIX + name,
      partitions: partitions === 'one' ? 1 : variables.STOCKLINE_PARTITIONS,
      replicas,
      config: { 'min.insync.replicas': String(Math.ceil(replicas / 2)), ...config },
    },
  }));
}

/** Kubernetes allows fewer names than Kafka. The hash keeps the channels `eu_web` and `eu-web` apart. */
function resourceName(topic: string): string {
  if (RESOURCE_NAME.test(topic)) return topic;
  const words = topic.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return [...words, createHash('sha256').update(topic).digest('hex').slice(0, 8)].join('-');
}
