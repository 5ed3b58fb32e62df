import { setImmediate } from 'node:timers/promises';
import type { Span } from '../../../client/topics/read-topic';
import { type Entry, type EntryReader, entryReader } from '../../../client/topics/topic-entries';
import type { Cursor, Page } from '../../../runtime/log/log';
import { readRange } from '../../../runtime/log/read';
import type { Connection } from '../../../runtime/service';
import { MAX_STALL_MS } from '../limits';
import { Semaphore } from '../semaphore';

/** A stream takes this many records at a time, and holds no more while it waits for its reader. */
const SLICE_RECORDS = 400;
const CACHED_RECORDS = 100_000;
/** What a page costs beyond its records, counted in records. */
const PAGE_OVERHEAD = 100;
const FETCHES_AT_ONCE = 4;

type Source = Pick<Connection, 'log' | 'wire' | 'clock'>;
type CachedPage = Page & Readonly<{ topic: SharedTopic; partition: number; from: number }>;

/** What the streams of all channels share, so that their memory does not grow with their number. */
export class PageCache {
  readonly fetching = new Semaphore(FETCHES_AT_ONCE, MAX_STALL_MS);
  readonly decoding = new Semaphore(1, MAX_STALL_MS);
  /** Oldest first. */
  private readonly pages: CachedPage[] = [];
  private size = 0;

  add(page: CachedPage): CachedPage {
    this.pages.push(page);
    this.size += page.records.length + PAGE_OVERHEAD;
    while (this.size > CACHED_RECORDS) this.size -= (this.pages.shift()?.records.length ?? 0) + PAGE_OVERHEAD;
    return page;
  }

  find(topic: SharedTopic, partition: number, offset: number): CachedPage | undefined {
    return this.pages.findLast(
      (page) => page.topic === topic && page.partition === partition && page.from <= offset && offset < page.next,
    );
  }
}

/** One topic, followed once for all of its streams. A stream that is behind reads the log through the same cache. */
export class SharedTopic {
  /** Each partition's end. */
  readonly ends: number[];
  /** Called when an end moves, or the topic fails. */
  readonly listeners = new Set<() => void>();
  failure: unknown = null;
  private readonly cursors: readonly Cursor[];
  private readonly decode: EntryReader;

  constructor(
    private readonly source: Source,
    private readonly cache: PageCache,
    readonly name: string,
    spans: readonly Span[],
  ) {
    this.decode = entryReader(source.wire, name);
    this.ends = spans.map(({ end }) => end);
    this.cursors = spans.map(({ partition, end }) =>
      source.log.follow({ topic: name, partition, offset: end }, () => this.takePages(partition)),
    );
  }

  /** The next few entries from an offset that is below its partition's end, and the offset after them. */
  async read(partition: number, offset: number): Promise<Readonly<{ entries: Entry[]; next: number }>> {
    const cached = (): Page | undefined => this.cache.find(this, partition, offset);
    const { records, next } = sliceOf(
      cached() ?? (await this.cache.fetching.run(async () => cached() ?? this.fetch(partition, offset))),
      offset,
    );
    return this.cache.decoding.run(async () => {
      // Health checks and other requests get a turn between any two slices.
      await setImmediate();
      return { entries: await this.decode(partition, records), next };
    });
  }

  close(): void {
    for (const cursor of this.cursors) cursor.close();
  }

  private async fetch(partition: number, from: number): Promise<Page> {
    const start = { topic: this.name, partition, offset: from };
    for await (const page of readRange(this.source, start, this.ends[partition] ?? from)) {
      return this.cache.add({ ...page, topic: this, partition, from });
    }
    return { records: [], next: from };
  }

  private takePages(partition: number): void {
    const cursor = this.cursors[partition];
    try {
      for (let page = cursor?.take(); page; page = cursor?.take()) {
        this.cache.add({ ...page, topic: this, partition, from: this.ends[partition] ?? 0 });
        this.ends[partition] = page.next;
      }
    } catch (error) {
      this.failure = error;
    }
    for (const listener of this.listeners) listener();
  }
}

function sliceOf({ records, next }: Page, from: number): Page {
  const start = records.findIndex(({ offset }) => offset >= from);
  if (start < 0) return { records: [], next };
  const end = start + SLICE_RECORDS;
  return { records: records.slice(start, end), next: records[end]?.offset ?? next };
}
