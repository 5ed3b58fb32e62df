import type { LogPosition } from '../../runtime/log/log';
import { eachPartition, partitionsOf } from '../../runtime/log/partitions';
import { readRange } from '../../runtime/log/read';
import type { Connection } from '../../runtime/service';
import { Wakeup } from '../../runtime/time/clock';
import { type Entry, type EntryReader, entryReader } from './topic-entries';

export type { Entry } from './topic-entries';

type Source = Pick<Connection, 'log' | 'wire' | 'clock'>;

/** The offsets of one partition from `offset` up to `end`. */
export type Span = LogPosition & Readonly<{ end: number }>;

const IDLE_MS = 60_000;

/** What each partition of a topic holds now. */
export async function spansOf({ log, wire }: Source, topic: string): Promise<Span[]> {
  // A misspelt name is refused here, before the log can advise creating it.
  entryReader(wire, topic);
  const bounds = await log.bounds(eachPartition(topic, await partitionsOf(log, topic)));
  return bounds.map(({ start, end }, partition) => ({ topic, partition, offset: start, end }));
}

/** Decodes a topic page by page, one partition after another. By default it reads all that is there now. */
export async function* readTopic(source: Source, topic: string, spans?: readonly Span[]): AsyncGenerator<Entry[]> {
  const read = entryReader(source.wire, topic);
  for (const span of spans ?? (await spansOf(source, topic))) {
    for await (const { records } of readRange(source, span, span.end)) yield await read(span.partition, records);
  }
}

/** The newest entries of all partitions together, oldest first. */
export async function readLast(
  source: Source,
  topic: string,
  count: number,
  spans?: readonly Span[],
): Promise<Entry[]> {
  if (count === 0) return [];
  const read = entryReader(source.wire, topic);
  const all = spans ?? (await spansOf(source, topic));
  const tails = await Promise.all(all.map((span) => lastOf(source, read, span, count)));
  return tails
    .flat()
    .sort((a, b) => Date.parse(a.loggedAt) - Date.parse(b.loggedAt))
    .slice(-count);
}

/** Looks further back each time, because an offset may hold many entries, or none. */
async function lastOf(source: Source, read: EntryReader, span: Span, count: number): Promise<Entry[]> {
  let found: Entry[] = [];
  for (let end = span.end, reach = count; end > span.offset && found.length < count; reach *= 4) {
    const offset = Math.max(span.offset, end - reach);
    let earlier: Entry[] = [];
    for await (const { records } of readRange(source, { ...span, offset }, end)) {
      earlier = earlier.concat(await read(span.partition, records)).slice(-count);
    }
    found = earlier.concat(found).slice(-count);
    end = offset;
  }
  return found;
}

/** Decodes what arrives after the spans, until the signal aborts. By default it starts from now. */
export async function* followTopic(
  source: Source,
  topic: string,
  signal?: AbortSignal,
  after?: readonly Span[],
): AsyncGenerator<Entry[]> {
  const read = entryReader(source.wire, topic);
  const wakeup = new Wakeup(source.clock);
  const cursors = (after ?? (await spansOf(source, topic))).map(({ partition, end }) => ({
    partition,
    cursor: source.log.follow({ topic, partition, offset: end }, wakeup.trigger),
  }));
  signal?.addEventListener('abort', wakeup.trigger);
  try {
    while (!signal?.aborted) {
      for (const { partition, cursor } of cursors) {
        const page = cursor.take();
        if (!page) continue;
        wakeup.trigger();
        const entries = await read(partition, page.records);
        if (entries.length > 0) yield entries;
      }
      await wakeup.wait(IDLE_MS);
    }
  } finally {
    signal?.removeEventListener('abort', wakeup.trigger);
    for (const { cursor } of cursors) cursor.close();
  }
}
