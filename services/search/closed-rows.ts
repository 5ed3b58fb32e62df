import type { IndexedRows } from '../../domain/indexed';
import type { LogAccess, Page } from '../../runtime/log/log';
import { requireTopic } from '../../runtime/log/partitions';
import { readRange } from '../../runtime/log/read';
import { closedTopic } from '../../runtime/topic';
import type { Progress } from './index-file';

// A journal that has been trimmed lacks its closed rows. So wherever the index begins at a journal's start, it first
// reads what it has not yet read of the closed topic.

export function closesRows({ tables }: IndexedRows): boolean {
  return tables.some(({ closes }) => closes);
}

/** Says what is to be read of the closed topic before a journal's `from`. Call it after finding the journal's start. */
export async function withClosed(
  { log }: LogAccess,
  service: string,
  from: Progress,
  known: Progress | undefined,
): Promise<Progress> {
  const closed = known?.closed;
  const isUnfinished = closed !== undefined && closed.offset < closed.end;
  if (from.offset === 0 || (from === known && !isUnfinished)) return { ...from, closed };
  const topic = closedTopic(service).name;
  const { id: topicId } = await requireTopic(log, topic);
  const [{ start, end } = { start: 0, end: 0 }] = await log.bounds([{ topic, partition: from.partition }]);
  const goesOn = closed?.topicId === topicId && closed.offset <= end && known?.settings === from.settings;
  return { ...from, closed: { topicId, offset: goesOn ? Math.max(start, closed.offset) : start, end } };
}

export type Read = Readonly<{ page: Page; isClosed: boolean }>;

export async function* readOn(
  source: LogAccess,
  service: string,
  { from, end }: Readonly<{ from: Progress; end: number }>,
  signal: AbortSignal,
): AsyncGenerator<Read> {
  if (from.closed) {
    const position = { topic: closedTopic(service).name, partition: from.partition, offset: from.closed.offset };
    for await (const page of readRange(source, position, from.closed.end, signal)) yield { page, isClosed: true };
  }
  for await (const page of readRange(source, from, end, signal)) yield { page, isClosed: false };
}
