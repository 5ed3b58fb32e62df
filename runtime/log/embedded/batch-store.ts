import assert from 'node:assert';
import type { Statement } from 'better-sqlite3';
import type { Bounds, Page } from '../log';
import { type LogRecord, type Records, readBatches, sealBatches } from '../record-batch';
import type { Database } from './database';

/** A page takes whole rows until it holds this much. */
const PAGE_BYTES = 512 * 1024;

/** Sealed record batches, back to back. `next` is the offset after them. */
export type BatchRow = Readonly<{ next: number; timestamp: number; bytes: Buffer }>;

/** The records of every partition. Partitions are named by their ids, and the caller supplies the transaction. */
export class BatchStore {
  private readonly selectBounds: Statement<[number], Bounds>;
  private readonly selectRows: Statement<[number, number], BatchRow>;
  private readonly insertRow: Statement<[number, number, number, Buffer]>;
  private readonly updateRow: Statement<[Buffer, number, number]>;
  private readonly deleteRow: Statement<[number, number]>;
  private readonly deleteRows: Statement<[number, number]>;
  private readonly updateStart: Statement<[number, number]>;
  private readonly updateEnd: Statement<[number, number]>;
  /** Only Stockline reads a file, so every topic in it is compressed. Most of a commit is the wait for the disk. */
  readonly compress: boolean;

  constructor(database: Database) {
    this.compress = !database.memory;
    this.selectBounds = database.prepare('SELECT start, end FROM partitions WHERE id = ?');
    this.selectRows = database.prepare(
      'SELECT next, timestamp, bytes FROM batches WHERE partition = ? AND next > ? ORDER BY next',
    );
    this.insertRow = database.prepare('INSERT INTO batches VALUES (?, ?, ?, ?)');
    this.updateRow = database.prepare('UPDATE batches SET bytes = ? WHERE partition = ? AND next = ?');
    this.deleteRow = database.prepare('DELETE FROM batches WHERE partition = ? AND next = ?');
    this.deleteRows = database.prepare('DELETE FROM batches WHERE partition = ? AND next <= ?');
    this.updateStart = database.prepare('UPDATE partitions SET start = max(start, ?) WHERE id = ?');
    this.updateEnd = database.prepare('UPDATE partitions SET end = ? WHERE id = ?');
  }

  bounds(partition: number): Bounds {
    const bounds = this.selectBounds.get(partition);
    assert(bounds, `the embedded log has lost partition ${partition}`);
    return bounds;
  }

  /** Returns the first record's offset. */
  append(partition: number, records: Records, timestamp: number): number {
    const baseOffset = this.bounds(partition).end;
    let next = baseOffset;
    const bodies = records.bodies();
    for (const [index, bytes] of sealBatches(records, { baseOffset, timestamp, compress: this.compress }).entries()) {
      next += bodies[index]?.count ?? 0;
      this.insertRow.run(partition, next, timestamp, bytes);
    }
    this.updateEnd.run(next, partition);
    return baseOffset;
  }

  /** About a page of rows, starting with the one that holds the offset. */
  rows(partition: number, from: number): BatchRow[] {
    const rows: BatchRow[] = [];
    let bytes = 0;
    for (const row of this.selectRows.iterate(partition, from)) {
      rows.push(row);
      bytes += row.bytes.length;
      if (bytes >= PAGE_BYTES) break;
    }
    return rows;
  }

  read(partition: number, from: number): Page {
    const records: LogRecord[] = [];
    let next = from;
    let bytes = 0;
    for (const row of this.selectRows.iterate(partition, from)) {
      const page = readBatches(row.bytes, next);
      for (const record of page.records) records.push(record);
      next = row.next;
      // Compressed records take up more room than their row.
      bytes += Math.max(row.bytes.length, page.records.at(-1)?.bytes.length ?? 0);
      if (bytes >= PAGE_BYTES) break;
    }
    return { records, next };
  }

  /** Gives a row what compaction has left of it, which may be nothing. */
  replace(partition: number, next: number, bytes: Buffer): void {
    if (bytes.length > 0) this.updateRow.run(bytes, partition, next);
    else this.deleteRow.run(partition, next);
  }

  trim(partition: number, before: number): void {
    this.updateStart.run(before, partition);
    this.deleteRows.run(partition, before);
  }
}
