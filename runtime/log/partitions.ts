import { missingTopic } from '../topic';
import type { Log, TopicInfo, TopicPartition } from './log';

/** Fails with `misconfigured` if the topic does not exist. */
export async function requireTopic(log: Log, topic: string): Promise<TopicInfo> {
  const info = (await log.describe([topic])).get(topic);
  if (!info) throw missingTopic(topic);
  return info;
}

export async function partitionsOf(log: Log, topic: string): Promise<number> {
  return (await requireTopic(log, topic)).partitions;
}

export function eachPartition(topic: string, count: number): TopicPartition[] {
  return Array.from({ length: count }, (_, partition) => ({ topic, partition }));
}
