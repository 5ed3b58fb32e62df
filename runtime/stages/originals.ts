import { hasCode } from '../errors';
import type { LogAccess, LogPosition, Page } from '../log/log';
import { readRange } from '../log/read';
import type { LogRecord } from '../log/record-batch';
import type { Original } from './dead-letter';
import { type RelaySource, sourceName } from './relay-source';

/** A message that a processor has refused. `relayed` is the input behind it, or null for a command. */
export type Refusal = Readonly<{ source: LogPosition; relayed: RelaySource | null; message: unknown; cause: string }>;

/** One commit holds all of a batch's letters, so it takes only so many bytes of records that are unusually large. */
const LARGE_RECORD_BYTES = 16 * 2 ** 10;
const LARGE_RECORDS_BUDGET_BYTES = 16 * 2 ** 20;

/** Reads refused input back from its topic, which spares every other message from carrying its original bytes. */
export class Originals {
  private readonly lastPages = new Map<string, readonly LogRecord[]>();
  private largeBytes = 0;

  constructor(private readonly access: LogAccess) {}

  /** The message stands in for a command, and for input that is no longer in its topic or has no room. */
  async of({ source, relayed, message }: Refusal): Promise<Original> {
    const record = relayed && (await this.find(relayed, source.offset));
    if (record && this.hasRoomFor(record)) return record;
    const fault = relayed && 'the message stands in for its record';
    return { key: null, value: Buffer.from(JSON.stringify(message)), headers: [], fault };
  }

  private hasRoomFor({ key, value, headers }: LogRecord): boolean {
    const headerBytes = headers.reduce((sum, [name, bytes]) => sum + name.length + (bytes?.length ?? 0), 0);
    const size = (key?.length ?? 0) + (value?.length ?? 0) + headerBytes;
    if (size <= LARGE_RECORD_BYTES) return true;
    const hasRoom = this.largeBytes < LARGE_RECORDS_BUDGET_BYTES;
    this.largeBytes += size;
    return hasRoom;
  }

  private async find(source: RelaySource, offset: number): Promise<LogRecord | undefined> {
    const name = sourceName(source);
    const inLastPage = (): LogRecord | undefined => this.lastPages.get(name)?.find((each) => each.offset === offset);
    if (inLastPage()) return inLastPage();
    const page = await this.pageAt(source, offset);
    // After a truncation, the offset holds a record of a later epoch.
    if (page && (source.epoch ?? page.epoch) === page.epoch) this.lastPages.set(name, page.records);
    return inLastPage();
  }

  private async pageAt({ topic, partition, topicId }: RelaySource, offset: number): Promise<Page | null> {
    if ((await this.access.log.describe([topic])).get(topic)?.id !== topicId) return null;
    const [bounds] = await this.access.log.bounds([{ topic, partition }]);
    try {
      for await (const page of readRange(this.access, { topic, partition, offset }, bounds?.end ?? 0)) return page;
    } catch (error) {
      if (!hasCode(error, 'out_of_range')) throw error;
    }
    return null;
  }
}
