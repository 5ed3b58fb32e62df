import { StocklineError } from '../../runtime/errors';
import type { Page } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import type { Connection, PartitionPage, Position } from '../../runtime/service';
import { damage, isDamage } from '../../runtime/store/cache-file';
import { sleep } from '../../runtime/time/clock';
import type { Projected } from '../../schemas/queries/changelog';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { Archive } from './archive';
import { Backlog } from './backlog';
import { History } from './history';
import { entriesArchived, rebuilds } from './metrics';
import { Walk } from './walk';

/**
 * A write costs the same for a page of spans whether it changes one of them or all. So the backlog grows with the file,
 * and the time for an entry does not.
 */
const FILE_TO_BACKLOG = 16;
const MIN_BACKLOG_BYTES = 512 * 1024;
const MAX_BACKLOG_BYTES = 8 * 2 ** 20;

/** Keeps one partition's archive up to date, and builds it again if it turns out to be damaged. */
export class Projection {
  private archive: Archive;
  /** How far the archive and the backlog reach. It is behind `delivered` only during a rebuild. */
  private offset: number;
  private epoch: number | undefined;
  private delivered: number;
  /** Until the first page comes, where the file said that reading should resume. */
  private resumeAt: number;
  private backlog = new Backlog();
  private backlogFrom = 0;
  private fileBytes = 0;
  private writing: Generator<void> | null = null;
  private rebuilding: Promise<void> | null = null;
  private closed = false;

  constructor(
    private readonly connection: Pick<Connection, 'log' | 'clock' | 'logger'>,
    private readonly path: string | null,
    private readonly source: Pick<PartitionPage, 'partition' | 'topicId'>,
    /** This partition's share of the memory for backlogs. */
    private readonly roomBytes: () => number,
  ) {
    this.archive = new Archive(path, source.topicId);
    ({ offset: this.offset, epoch: this.epoch } = this.archive.position());
    this.delivered = this.offset;
    this.resumeAt = this.offset;
  }

  position(): Position {
    return { offset: this.offset, epoch: this.epoch };
  }

  /** 1 when the backlog must be written. */
  get fullness(): number {
    const worthwhile = Math.min(this.fileBytes / FILE_TO_BACKLOG, this.roomBytes(), MAX_BACKLOG_BYTES);
    return this.backlog.bytes / Math.max(worthwhile, MIN_BACKLOG_BYTES);
  }

  async writeEarly(): Promise<void> {
    await this.writeBacklog();
    await this.catchUp();
  }

  async take(page: Page): Promise<void> {
    // An operator has accepted that the topic lost its newest records, and the file may hold some of them.
    const first = page.records[0]?.offset ?? page.next;
    if (first < this.resumeAt) {
      this.startAgain(damage('it is ahead of its topic'));
      this.delivered = first;
    }
    this.resumeAt = 0;
    // The file may be found damaged again in the moment between the end of a rebuild and the next line.
    while (this.behind) await this.catchUp();
    if (this.closed) return;
    this.delivered = Math.max(this.delivered, page.next);
    await this.accept(page);
    await this.catchUp();
  }

  /** Only the archive can list SKUs in order, so what came before the offset `upTo` is written to it first. */
  async walk<R>(upTo: number, question: (walk: Walk) => R): Promise<Projected<R>> {
    await this.writeBacklog(upTo);
    if (this.closed)
      throw new StocklineError('unavailable', `partition ${this.source.partition} of the changelog has moved`);
    const { result } = this.ask(() => question(new Walk(this.archive)));
    return { offset: this.archivedUpTo, result };
  }

  ask<R>(question: (history: History) => R): Projected<R> {
    const answer = (): Projected<R> => ({
      offset: this.offset,
      result: question(new History(this.archive, this.backlog)),
    });
    try {
      return answer();
    } catch (error) {
      this.startAgain(error);
      return answer();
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

  private get archivedUpTo(): number {
    return this.backlog.bytes === 0 ? this.offset : this.backlogFrom;
  }

  private get behind(): boolean {
    return this.offset < this.delivered && !this.closed;
  }

  private async accept({ records, next, epoch }: Page): Promise<void> {
    if (next <= this.offset) return;
    const { archive } = this;
    // A rebuild's or a report's write may be under way, and nothing can be added to it.
    while (this.writing && !this.closed) await this.writeBacklog();
    if (this.archive !== archive || this.closed) return;
    try {
      if (this.backlog.bytes === 0) this.backlogFrom = this.offset;
      for (const record of records) if (record.offset >= this.offset) this.backlog.add(record);
      this.offset = next;
      this.epoch = epoch;
    } catch (error) {
      this.startAgain(error);
    }
    if (this.fullness >= 1) await this.writeBacklog();
  }

  private async writeBacklog(upTo = this.offset): Promise<void> {
    try {
      // The ledger may share this process, and must not wait for a whole write.
      while (!this.closed && this.archivedUpTo < upTo && this.writeSlice()) await sleep(this.connection.clock, 0);
    } catch (error) {
      this.startAgain(error);
    }
  }

  /** Returns false if there was nothing to write. */
  private writeSlice(): boolean {
    if (this.backlog.bytes === 0) return false;
    this.writing ??= this.write();
    if (this.writing.next().done) this.writing = null;
    return true;
  }

  private *write(): Generator<void> {
    const count = yield* this.backlog.unpack();
    yield* this.archive.append(this.backlog.unpacked, this.position());
    this.backlog = new Backlog();
    this.fileBytes = this.archive.bytes();
    entriesArchived.inc(count);
  }

  /** Goes back to what the file holds, which is nothing if it was damaged. Any other failure is passed on. */
  private startAgain(error: unknown): void {
    const damaged = isDamage(error);
    if (damaged) this.archive.discard();
    else this.archive.close();
    this.writing = null;
    this.backlog = new Backlog();
    this.fileBytes = 0;
    this.archive = new Archive(this.path, this.source.topicId);
    ({ offset: this.offset, epoch: this.epoch } = this.archive.position());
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
