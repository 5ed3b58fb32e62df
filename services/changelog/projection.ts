import { sleep } from '../../runtime/clock';
import type { Page } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import { PackReader } from '../../runtime/pack';
import type { Connection, PartitionPage } from '../../runtime/service';
import { isDamage } from '../../runtime/store/cache-file';
import { type LedgerEntry, ledgerChanges } from '../../schemas/ledger-entry';
import type { Projected } from '../../schemas/queries/changelog';
import { Archive } from './archive';
import { entriesArchived, rebuilds } from './metrics';

/** Entries wait, still packed, until there are this many bytes or a question comes. The topic keeps them safe. */
const BACKLOG_BYTES = 512 * 1024;

/** Keeps one partition's archive up to date, and builds it again if it turns out to be damaged. */
export class Projection {
  private archive: Archive;
  /** How far the archive and the backlog reach. It is behind `delivered` only during a rebuild. */
  private offset: number;
  private delivered: number;
  private backlog: PackReader<LedgerEntry>[] = [];
  private backlogBytes = 0;
  private writing: Generator<void> | null = null;
  private rebuilding: Promise<void> | null = null;
  private closed = false;

  constructor(
    private readonly connection: Pick<Connection, 'log' | 'clock' | 'logger'>,
    private readonly path: string | null,
    private readonly source: Pick<PartitionPage, 'partition' | 'topicId'>,
  ) {
    this.archive = new Archive(path, source.topicId);
    this.offset = this.archive.offset();
    this.delivered = this.offset;
  }

  progress(): number {
    return this.offset;
  }

  async take(page: Page): Promise<void> {
    // The file may be found damaged again in the moment between the end of a rebuild and the next line.
    while (this.behind) await this.catchUp();
    if (this.closed) return;
    this.delivered = Math.max(this.delivered, page.next);
    await this.accept(page);
    await this.catchUp();
  }

  ask<R>(question: (archive: Archive) => R): Projected<R> {
    try {
      this.writeAll();
      return { offset: this.offset, result: question(this.archive) };
    } catch (error) {
      this.startAgain(error);
      return { offset: this.offset, result: question(this.archive) };
    } finally {
      // No page may come for hours, so a rebuild cannot wait for one. The next page or question retries a failure.
      this.catchUp().catch((error) => this.connection.logger.warn({ err: error }, 'the rebuild was interrupted'));
    }
  }

  /** The backlog is dropped, and whoever opens the file next reads it from the topic again. */
  close(): void {
    this.closed = true;
    this.archive.close();
  }

  private get behind(): boolean {
    return this.offset < this.delivered && !this.closed;
  }

  private async accept({ records, next }: Page): Promise<void> {
    if (next <= this.offset) return;
    for (const { offset, bytes, valueStart, valueEnd, fault } of records) {
      if (offset < this.offset) continue;
      // A view would keep the whole fetch alive.
      const own = Buffer.from(bytes.subarray(valueStart, valueEnd));
      const record = { offset, fault, bytes: own, valueStart: 0, valueEnd: own.length };
      this.backlog.push(new PackReader(ledgerChanges.packing, record));
      this.backlogBytes += own.length;
    }
    this.offset = next;
    if (this.backlogBytes < BACKLOG_BYTES) return;
    try {
      // The ledger may share this process, and must not wait for a whole write.
      while (!this.closed && this.writeSlice()) await sleep(this.connection.clock, 0);
    } catch (error) {
      this.startAgain(error);
    }
  }

  private writeAll(): void {
    while (this.writeSlice());
  }

  /** Returns false if there was nothing to write. */
  private writeSlice(): boolean {
    if (!this.writing && this.backlog.length === 0) return false;
    this.writing ??= this.write();
    if (this.writing.next().done) this.writing = null;
    return true;
  }

  private *write(): Generator<void> {
    const { backlog, offset } = this;
    this.backlog = [];
    this.backlogBytes = 0;
    const entriesBySku = new Map<string, LedgerEntry[]>();
    let count = 0;
    for (const pack of backlog) {
      for (; !pack.done; count++) {
        const entry = pack.next();
        if (!entriesBySku.get(entry.sku)?.push(entry)) entriesBySku.set(entry.sku, [entry]);
      }
    }
    yield* this.archive.append(entriesBySku, offset);
    entriesArchived.inc(count);
  }

  /** Goes back to what the file holds, which is nothing if it was damaged. Any other failure is passed on. */
  private startAgain(error: unknown): void {
    const damaged = isDamage(error);
    if (damaged) this.archive.discard();
    else this.archive.close();
    this.writing = null;
    this.backlog = [];
    this.backlogBytes = 0;
    this.archive = new Archive(this.path, this.source.topicId);
    this.offset = this.archive.offset();
    if (!damaged) throw error;
    rebuilds.inc();
    this.connection.logger.warn({ err: error, path: this.path }, 'rebuilding a damaged history file');
  }

  private async catchUp(): Promise<void> {
    while (this.behind) {
      this.rebuilding ??= this.reread().finally(() => {
        this.rebuilding = null;
      });
      await this.rebuilding;
    }
  }

  private async reread(): Promise<void> {
    const { archive } = this;
    const from = { topic: ledgerChanges.name, partition: this.source.partition, offset: this.offset };
    for await (const page of readRange(this.connection, from, this.delivered)) {
      if (this.archive !== archive || this.closed) return;
      await this.accept(page);
    }
  }
}
