import { randomUUID } from 'node:crypto';
import {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  Kafka,
  logLevel,
  ResourcePatternTypes,
} from 'kafkajs';
import pino from 'pino';
import { type KafkaOptions, kafkaOptionsFrom, openKafkaLog } from '../../runtime/log/kafka';
import type { Log, TopicPartition } from '../../runtime/log/log';

export const SHARED_BROKER = process.env.KAFKA_BOOTSTRAP_SERVERS || '127.0.0.1:9092';

export function uniquePrefix(): string {
  return `test-${randomUUID().slice(0, 8)}.`;
}

export function kafkaLog(bootstrap: string, prefix: string, options: Partial<KafkaOptions> = {}): Log {
  const access = kafkaOptionsFrom({ KAFKA_BOOTSTRAP_SERVERS: bootstrap });
  return openKafkaLog({ ...access, prefix, logger: pino({ level: 'silent' }), ...options });
}

/** kafkajs as other people use it, for a second opinion and for what the log has no call for. */
export function plainKafka(bootstrap: string): Kafka {
  return new Kafka({
    brokers: bootstrap.split(','),
    logLevel: logLevel.NOTHING,
    retry: { initialRetryTime: 20, retries: 10 },
  });
}

export async function createTopic(log: Log, topic: string, partitions = 1, config = {}): Promise<TopicPartition> {
  await log.ensureTopics([{ name: topic, partitions, config }], { dryRun: false });
  // Leaders take up a new topic a moment after it is listed, and a test that counts requests must not see that.
  await log.bounds(Array.from({ length: partitions }, (_, partition) => ({ topic, partition })));
  return { topic, partition: 0 };
}

export async function deleteTopics(bootstrap: string, prefix: string): Promise<void> {
  const admin = plainKafka(bootstrap).admin();
  await admin.connect();
  try {
    const topics = (await admin.listTopics()).filter((topic) => topic.startsWith(prefix));
    if (topics.length > 0) await admin.deleteTopics({ topics, timeout: 20_000 });
  } finally {
    await admin.disconnect();
  }
}

/** A name that ends in `*` is a prefix. */
export type Grant = [
  user: string,
  resource: keyof typeof AclResourceTypes,
  name: string,
  operations: (keyof typeof AclOperationTypes)[],
];

export async function grant(bootstrap: string, grants: Grant[]): Promise<void> {
  const acl = grants.flatMap(([user, resource, name, operations]) =>
    operations.map((operation) => ({
      principal: `User:${user}`,
      host: '*',
      resourceType: AclResourceTypes[resource],
      resourceName: name.replace(/\*$/, ''),
      resourcePatternType: name.endsWith('*') ? ResourcePatternTypes.PREFIXED : ResourcePatternTypes.LITERAL,
      operation: AclOperationTypes[operation],
      permissionType: AclPermissionTypes.ALLOW,
    })),
  );
  const admin = plainKafka(bootstrap).admin();
  await admin.createAcls({ acl }).finally(() => admin.disconnect());
}
