import { ByteReader } from '../codec/bytes';
import type { ClosedRows } from './closed-rows';
import { readIsExpired } from './entry';
import type { JournalWriter } from './journal-writer';
import type { Store } from './store';
import type { StoredTable } from './stored-table';

const BLOCKS_DROPPED_AT_ONCE = 200;

/**
 * What a compaction does with closed rows. It copies them to the closed topic, which has those from before the journal
 * offset `copiedUpTo` already. Format level 1 has no such topic, so there it copies them all to the journal.
 */
export type ClosedPlan = Readonly<{ copyTo: 'topic' | 'journal' | 'nowhere'; copiedUpTo: number }>;
export const TO_JOURNAL: ClosedPlan = { copyTo: 'journal', copiedUpTo: -1 };

/** The part of a compaction that drops the expired blocks of closed rows, and copies those that are new. */
export class ClosedCompaction {
  /** When all that it has copied will have expired. */
  expiresAt = 0;
  private readonly remaining: (readonly [StoredTable<unknown>, ClosedRows])[];
  private nextBlock = 0;

  constructor(
    private readonly store: Store,
    readonly plan: ClosedPlan,
  ) {
    this.remaining = [...store.tables.values()].flatMap((stored) =>
      stored.closed ? [[stored, stored.closed] as const] : [],
    );
  }

  get done(): boolean {
    return this.remaining.length === 0;
  }

  /** Copies about that many of the entries that the journal has before `from`, and returns their size. */
  slice(writer: JournalWriter, from: number, rowCount: number, byteLimit: number): number {
    const [stored, closed] = this.remaining[0] ?? [];
    if (!stored || !closed || (this.nextBlock === 0 && this.dropExpired(closed))) return 0;
    const { copyTo, copiedUpTo } = this.plan;
    let [rows, bytes] = [0, 0];
    this.nextBlock = copyTo === 'nowhere' ? closed.end : Math.max(this.nextBlock, closed.first);
    for (; this.nextBlock < closed.end; this.nextBlock++) {
      if (rows >= rowCount || bytes >= byteLimit) return bytes;
      const block = closed.block(this.nextBlock);
      if (!block || block.upTo < copiedUpTo || block.since >= from) continue;
      this.expiresAt = Math.max(this.expiresAt, block.expiresAt);
      for (const [key, body] of closed.entries(this.nextBlock)) {
        rows++;
        // The topic may have an older entry, which this one must hide. The journal is trimmed of any.
        const isGone = body.length === 0 || readIsExpired(new ByteReader(body), this.store.now);
        if ((isGone && copyTo === 'journal') || stored.isReplaced(key, this.nextBlock)) continue;
        writer.copy(stored.table.name, key, body);
        bytes += key.length + body.length;
      }
    }
    this.remaining.shift();
    this.nextBlock = 0;
    return bytes;
  }

  /** Returns whether there may be more. A block that the topic lacks stays, for its deletions. */
  private dropExpired(closed: ClosedRows): boolean {
    const copiedUpTo = this.plan.copyTo === 'journal' ? Infinity : this.plan.copiedUpTo;
    let count = 0;
    for (; count < BLOCKS_DROPPED_AT_ONCE; count++) {
      const block = closed.block(closed.first + count);
      if (!block || block.expiresAt > this.store.now || block.upTo >= copiedUpTo) break;
    }
    if (count === 0) return false;
    this.store.save(() => {
      closed.drop(count);
      return 0;
    });
    return count === BLOCKS_DROPPED_AT_ONCE;
  }
}
