import { ByteWriter } from '../codec/bytes';
import { FORMAT_LEVEL } from '../codec/format-level';
import type { Table } from '../table';
import { copyEntry, writeEntry } from './entry';

/** A record is copied into a memtable's chunk whole, so it is kept well below a chunk's size. */
const RECORD_BYTES = 8 * 1024;

/** A journal record's key is the name of a table, and its value is the format level and then entries of that table. */
export type JournalRecord = Readonly<{ table: string; value: Buffer }>;

const out = new ByteWriter(4 * RECORD_BYTES);

/** Gathers entries into journal records. All writers share one buffer, so finish with one before starting another. */
export class JournalWriter {
  private readonly records: JournalRecord[] = [];
  private table = '';

  constructor(private readonly formatLevel = FORMAT_LEVEL) {
    out.length = 0;
  }

  put<T>(table: Table<T>, key: string, row: T | undefined): void {
    this.makeRoom(table.name);
    writeEntry(out, table, key, row, this.formatLevel);
  }

  copy(table: string, key: string, body: Buffer): void {
    this.makeRoom(table);
    copyEntry(out, key, body);
  }

  finish(): JournalRecord[] {
    if (out.length > 0) this.records.push({ table: this.table, value: Buffer.from(out.view()) });
    out.length = 0;
    return this.records;
  }

  private makeRoom(table: string): void {
    if (table !== this.table || out.length >= RECORD_BYTES) this.finish();
    this.table = table;
    if (out.length === 0) out.byte(this.formatLevel);
  }
}
