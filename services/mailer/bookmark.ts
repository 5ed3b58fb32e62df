import type Database from 'better-sqlite3';
import { openCache } from '../../runtime/store/cache-file';

const FORMAT = 2;
/** The sum shows damage, which could otherwise skip mail. */
const TABLE = 'CREATE TABLE bookmark (id INTEGER PRIMARY KEY, "offset" INTEGER, "index" INTEGER, sum INTEGER)';

/** A mail's place in the outbox: its record's offset, and its number within that record. */
export type OutboxSpot = Readonly<{ offset: number; index: number }>;

/**
 * The last mail that was dealt with. The group's offset is stored a moment later, so without this a crash would send the
 * mails of that moment again. Losing the file costs just those repeats.
 */
export class Bookmark {
  private readonly db: Database.Database;
  private readonly save: Database.Statement<OutboxSpot>;
  private last: OutboxSpot;

  /** A later leader `epoch` may use an offset again, so a bookmark holds for one epoch. */
  constructor(
    path: string | null,
    topicId: string,
    readonly epoch = 0,
  ) {
    this.db = openCache(path, `${FORMAT} ${topicId}${epoch > 0 ? ` ${epoch}` : ''}`, TABLE);
    this.save = this.db.prepare('REPLACE INTO bookmark VALUES (0, :offset, :index, :offset + :index)');
    const select = 'SELECT "offset", "index" FROM bookmark WHERE sum = "offset" + "index"';
    this.last = this.db.prepare<[], OutboxSpot>(select).get() ?? { offset: -1, index: 0 };
  }

  hasPassed({ offset, index }: OutboxSpot): boolean {
    return offset === this.last.offset ? index <= this.last.index : offset < this.last.offset;
  }

  moveTo(spot: OutboxSpot): void {
    this.save.run(spot);
    this.last = spot;
  }

  close(): void {
    this.db.close();
  }
}
