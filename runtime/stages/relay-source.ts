import type { TopicPartition } from '../log/log';

/** A stretch of an input partition in which no offset is ever used for two different records. */
export type RelaySource = TopicPartition & Readonly<{ topicId: string; epoch?: number }>;

/**
 * A relay numbers its messages by input offset, and a receiver drops those that are not past the last of their source.
 * Offsets are used again when a topic is recreated, and when a new leader lacks the old one's last records. So the name
 * has the topic's id and the leader epoch, and new records never look like repeats.
 */
export function sourceName({ topic, partition, topicId, epoch }: RelaySource): string {
  return `${topic}/${partition}/${topicId}${epoch === undefined ? '' : `/${epoch}`}`;
}

/** The input behind a pack, if a relay sent it. */
export function relayedFrom(source: string): RelaySource | null {
  const [topic, partition, topicId, epoch] = source.split('/');
  if (!topic || !partition || !topicId) return null;
  return { topic, partition: Number(partition), topicId, epoch: epoch ? Number(epoch) : undefined };
}
