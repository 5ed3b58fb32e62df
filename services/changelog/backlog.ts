import { ByteWriter } from '../../runtime/codec/bytes';
import { PackReader } from '../../runtime/codec/pack';
import { addTo } from '../../runtime/collections';
import type { LogRecord } from '../../runtime/log/record-batch';
import { type LedgerEntry, ledgerChanges } from '../../schemas/topics/ledger-entry';

const SLICE_BYTES = 256 * 1024;

/** Entries that have been read and are not in the archive yet. They wait as bytes, and the topic keeps them safe. */
export class Backlog {
  /** What `unpack` has reached. Whoever archives a SKU's entries removes them. */
  readonly unpacked = new Map<string, LedgerEntry[]>();
  private readonly packs = new ByteWriter();
  private readonly ends: number[] = [];
  private firstPacked = 0;

  get bytes(): number {
    return this.packs.length;
  }

  add(record: LogRecord): void {
    // This refuses a record of another format while its offset is still known.
    new PackReader(ledgerChanges.codec, record);
    this.packs.raw(record.bytes, record.valueStart, record.valueEnd);
    this.ends.push(this.packs.length);
  }

  /** Oldest first. Searching the bytes for the name is quick enough that no index is kept. */
  entriesOf(sku: string): LedgerEntry[] {
    const entries = [...(this.unpacked.get(sku) ?? [])];
    const name = new ByteWriter();
    name.text(sku);
    for (let pack = this.firstPacked; ; pack++) {
      const found = this.packs.view().indexOf(name.view(), this.ends[pack - 1] ?? 0);
      if (found < 0) return entries;
      while ((this.ends[pack] ?? Infinity) <= found) pack++;
      for (const entry of this.read(pack)) if (entry.sku === sku) entries.push(entry);
    }
  }

  /** Yields between slices of the work, and returns the number of entries. */
  *unpack(): Generator<void, number> {
    let count = 0;
    for (let pauseAt = SLICE_BYTES; this.firstPacked < this.ends.length; ) {
      for (const entry of this.read(this.firstPacked)) {
        addTo(this.unpacked, entry.sku, entry);
        count++;
      }
      if ((this.ends[this.firstPacked++] ?? 0) < pauseAt) continue;
      pauseAt += SLICE_BYTES;
      yield;
    }
    return count;
  }

  private *read(pack: number): Generator<LedgerEntry> {
    const range = { valueStart: this.ends[pack - 1] ?? 0, valueEnd: this.ends[pack] ?? 0 };
    const reader = new PackReader(ledgerChanges.codec, {
      offset: 0,
      fault: null,
      bytes: this.packs.buffer,
      ...range,
    });
    while (!reader.done) yield reader.next();
  }
}
