import type { Database } from 'better-sqlite3';
import type { LogAccess, Writer } from '../../runtime/log/log';
import { type Range, rangesOf } from '../../runtime/log/ranges';
import { Records } from '../../runtime/log/record-batch';
import { openScratch } from '../../runtime/store/scratch';
import { groupOf, missingTopic } from '../../runtime/topic';
import { connectorState } from '../../schemas/topics/connector-state';
import { orderOutcomes } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import { Backlog } from './backlog';
import { owedLines } from './owed-line';
import { addStateRecord, lostProgress, PROGRESS_KEY, type Progress, readState } from './progress';
import { pushStates } from './push-state';
import type { SavedTable } from './saved-table';
import { StandingRejections } from './standing-rejections';

const ROWS_PER_COMMIT = 10_000;
const CACHE_MIB = 32;

/** Names a channel's consumer group, and its writer. */
export function connectorName(channel: string): string {
  return `connector-${channel}`;
}

/**
 * All that a connector remembers. The channel's state topic holds it, so it survives the loss of a disk, and a private
 * SQLite file, which vanishes with the process, indexes it.
 */
export class ConnectorState {
  readonly db: Database = openScratch('', CACHE_MIB);
  readonly pushStates = new Backlog(this.db, pushStates);
  readonly lines = new Backlog(this.db, owedLines);
  readonly standing = new StandingRejections(this.db);
  progress: Progress = {};
  private readonly tables: SavedTable[] = [this.pushStates, this.lines];
  private savedProgress = '';

  private constructor(
    private readonly topic: string,
    private readonly group: string,
    private readonly writer: Writer,
  ) {}

  /** Fences the instance that came before. */
  static async open(source: LogAccess, channel: string): Promise<ConnectorState> {
    const group = groupOf(connectorName(channel));
    return new ConnectorState(connectorState(channel).name, group, await source.log.openWriter(group));
  }

  /** Reads what the instance before left. The driver's tables are saved with the kit's own from then on. */
  async restore(source: LogAccess, driverTables: readonly SavedTable[], signal: AbortSignal): Promise<void> {
    this.tables.push(...driverTables);
    const [range] = await rangesOf(source, [this.topic]);
    if (!range) throw missingTopic(this.topic);
    const saved = await readState(source, range, (key, bytes) => {
      signal.throwIfAborted();
      const table = this.tables.find(({ name }) => key.startsWith(`${name}/`));
      table?.restore(key.slice(table.name.length + 1), bytes);
    });
    // With no progress in the availability topic, whatever the rows now lack is pushed again.
    this.progress = (await isIntact(source, this.group, range, saved))
      ? saved
      : { [orderOutcomes.name]: lostProgress() };
    this.progress[this.topic] = { topicId: range.topicId, offsets: [range.start] };
    // Standing rejections are not saved here, so their topic is read from its start.
    this.progress[orderRejections.name]?.offsets.splice(0);
  }

  /**
   * Commits every change, after `before` has sent what must not be lost with it. Progress goes last, so a crash can
   * only repeat input. After a failure this state is ahead of its topic, and must be closed.
   */
  async save(before: () => Promise<void>): Promise<void> {
    for (let last = false; !last; ) {
      const records = new Records();
      for (const table of this.tables) {
        for (const [key, bytes] of table.takeUnsaved(ROWS_PER_COMMIT)) {
          addStateRecord(records, `${table.name}/${key}`, bytes);
        }
      }
      last = records.count < ROWS_PER_COMMIT;
      if (last) this.addProgress(records);
      await before();
      if (records.count > 0) await this.writer.commit([{ topic: this.topic, partition: 0, records }]);
    }
  }

  close(): void {
    this.db.close();
  }

  private addProgress(records: Records): void {
    const progress = JSON.stringify(this.progress);
    if (progress !== this.savedProgress) addStateRecord(records, PROGRESS_KEY, Buffer.from(progress));
    this.savedProgress = progress;
  }
}

/** False if the state topic was recreated, or lost its oldest records. Compaction never moves a topic's start. */
async function isIntact(source: LogAccess, group: string, state: Range, saved: Progress): Promise<boolean> {
  const { topicId = state.topicId, offsets: [start = 0] = [] } = saved[state.topic] ?? {};
  if (topicId !== state.topicId || state.start > start) return false;
  if (Object.keys(saved).length > 0) return true;
  // A connector saves before it reads anything, so only one that has lost its state has offsets and no progress.
  const committed = await source.log.committedOffsets(group, await rangesOf(source, [orderOutcomes.name]));
  return committed.every((offset) => offset === null);
}
