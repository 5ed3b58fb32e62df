import { checkFormat } from '../../runtime/codec/pack';
import { StocklineError } from '../../runtime/errors';
import type { Writer } from '../../runtime/log/log';
import { readAll } from '../../runtime/log/read';
import { type LogRecord, Records } from '../../runtime/log/record-batch';
import type { Connection } from '../../runtime/service';
import { openScratch } from '../../runtime/store/scratch';
import { groupOf } from '../../runtime/topic';
import { connectorState } from '../../schemas/topics/connector-state';
import { Backlog } from './backlog';
import { listings } from './listing';
import { owedLines } from './outcome-queue';

const FORMAT = 1;
const FORMAT_BYTE = Buffer.of(FORMAT);
const PROGRESS_KEY = 'progress';
const ROWS_PER_COMMIT = 10_000;
const CACHE_MIB = 32;

/** How far a topic has been read. Offsets mean nothing in another topic of the same name, so they go with its id. */
export type Progress = { topicId: string; offsets: number[] };

/**
 * All that a connector remembers. The channel's state topic holds it, so it survives the loss of a disk, and a private
 * SQLite file, which vanishes with the process, indexes it.
 */
export class ConnectorState {
  private readonly db = openScratch('', CACHE_MIB);
  readonly listings = new Backlog(this.db, listings);
  readonly lines = new Backlog(this.db, owedLines);
  /** By topic name. */
  progress: Record<string, Progress> = {};
  private savedProgress = '{}';

  private constructor(
    private readonly topic: string,
    private readonly writer: Writer,
  ) {}

  /** Fences the instance that came before, and then reads what it left. */
  static async restore(connection: Connection, channel: string, signal: AbortSignal): Promise<ConnectorState> {
    const state = new ConnectorState(
      connectorState(channel).name,
      await connection.log.openWriter(groupOf(`connector-${channel}`)),
    );
    try {
      for await (const { records } of readAll(connection, state.topic, 0)) {
        if (signal.aborted) throw new StocklineError('fenced', 'the connector was stopped while it restored');
        for (const record of records) state.load(record);
      }
    } catch (error) {
      state.close();
      throw error;
    }
    return state;
  }

  /**
   * Commits every change, after `before` has sent what must not be lost with it. Progress goes last, so a crash can
   * only repeat input. After a failure this state is ahead of its topic, and must be closed. True if it wrote anything.
   */
  async save(before: () => Promise<void>): Promise<boolean> {
    for (let wrote = false; ; wrote = true) {
      const records = new Records();
      for (const backlog of [this.listings, this.lines]) {
        for (const [key, bytes] of backlog.takeUnsaved(ROWS_PER_COMMIT)) {
          records.add(`${backlog.kind.name}/${key}`, bytes && Buffer.concat([FORMAT_BYTE, bytes]));
        }
      }
      const last = records.count < ROWS_PER_COMMIT;
      if (last) this.addProgress(records);
      await before();
      if (records.count > 0) await this.writer.commit([{ topic: this.topic, partition: 0, records }]);
      if (last) return wrote || records.count > 0;
    }
  }

  close(): void {
    this.db.close();
  }

  private addProgress(records: Records): void {
    const progress = JSON.stringify(this.progress);
    if (progress !== this.savedProgress) records.add(PROGRESS_KEY, Buffer.concat([FORMAT_BYTE, Buffer.from(progress)]));
    this.savedProgress = progress;
  }

  private load(record: LogRecord): void {
    const { value } = record;
    checkFormat(record, value?.[0] ?? FORMAT, FORMAT);
    const key = String(record.key);
    const bytes = value?.subarray(1) ?? null;
    if (key === PROGRESS_KEY) {
      this.savedProgress = String(bytes);
      this.progress = JSON.parse(this.savedProgress);
    } else {
      const backlog = key.startsWith(`${listings.name}/`) ? this.listings : this.lines;
      backlog.restore(key.slice(backlog.kind.name.length + 1), bytes);
    }
  }
}
