import type { Bounds, LogAccess, Page, TopicPartition } from './log';
import { eachPartition } from './partitions';
import { readRange } from './read';

/** The offsets that one partition held at some moment. */
export type Range = TopicPartition & Bounds & Readonly<{ topicId: string }>;

/** What each partition of the topics holds now. A topic that does not exist has none. */
export async function rangesOf({ log }: Pick<LogAccess, 'log'>, topics: readonly string[]): Promise<Range[]> {
  const known = await log.describe(topics);
  const targets = topics.flatMap((topic) => eachPartition(topic, known.get(topic)?.partitions ?? 0));
  const bounds = targets.length === 0 ? [] : await log.bounds(targets);
  return targets.map((at, index) => ({
    ...at,
    topicId: known.get(at.topic)?.id ?? '',
    start: 0,
    end: 0,
    ...bounds[index],
  }));
}

/** Reads the ranges one after another. */
export async function* readRanges(source: LogAccess, ranges: readonly Range[]): AsyncGenerator<Page & Range> {
  for (const range of ranges) {
    const from = { topic: range.topic, partition: range.partition, offset: range.start };
    for await (const page of readRange(source, from, range.end)) yield { ...range, ...page };
  }
}
