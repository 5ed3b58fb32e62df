import { crc32c } from '@node-rs/crc32';
import type { Database, Statement } from 'better-sqlite3';
import { ByteReader, ByteWriter } from '../../runtime/codec/bytes';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import type { Position } from '../../runtime/service';
import { damage, discardCache, openCache } from '../../runtime/store/cache-file';
import { type LedgerEntry, ledgerChanges } from '../../schemas/topics/ledger-entry';
import { extend, SPAN_ENTRIES, type Span, spanAfter, spanPacking } from './span';

/** Raise this when the tables or a span change. A file of another format, or format level, is rebuilt from the topic. */
const FORMAT = 6;
/** A slab takes entries until it has this many bytes, so that it about fills one page of the file. */
const SLAB_BYTES = 3900;
const CHECKSUM_BYTES = 4;
const SKUS_PER_SLICE = 256;

const TABLES = `
  CREATE TABLE progress (id INTEGER PRIMARY KEY, offset INTEGER NOT NULL, copy INTEGER NOT NULL, epoch INTEGER);
  CREATE TABLE slabs (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);
  CREATE TABLE spans (sku TEXT, before INTEGER, span BLOB NOT NULL, PRIMARY KEY (sku, before))
    WITHOUT ROWID`;

/**
 * One partition's entries in SQLite. They are appended to slabs and chained by SKU. An index with a row for each
 * entry would dirty a page for each entry, once a large catalogue has some history.
 */
export class Archive {
  private readonly db: Database;
  private readonly slab = new ByteWriter();
  private readonly scratch = new ByteWriter();
  private slabId: number;
  private readonly getSlab: Statement<[number], Buffer>;
  private readonly putSlab: Statement<[number, Buffer]>;
  private readonly getSpans: Statement<[string], Buffer>;
  private readonly getSpansFrom: Statement<[string, number], [string, Buffer]>;
  private readonly getLastSpan: Statement<[string], Buffer>;
  private readonly putSpan: Statement<[string, number, Buffer]>;

  constructor(path: string | null, topicId: string) {
    const db = openCache(path, `changelog ${FORMAT} ${FORMAT_LEVEL} ${topicId}`, TABLES, { check: checkEnds });
    const blobs = <K>(sql: string): Statement<[K], Buffer> => db.prepare<[K], Buffer>(sql).pluck();
    this.db = db;
    this.slabId = Number(db.prepare('SELECT max(id) FROM slabs').pluck().get()) + 1;
    this.getSlab = blobs('SELECT entries FROM slabs WHERE id = ?');
    this.putSlab = db.prepare('INSERT INTO slabs VALUES (?, ?)');
    this.getSpans = blobs('SELECT span FROM spans WHERE sku = ? ORDER BY before');
    this.getSpansFrom = db
      .prepare<[string, number], [string, Buffer]>(
        'SELECT sku, span FROM spans WHERE sku >= ? ORDER BY sku, before LIMIT ?',
      )
      .raw();
    this.getLastSpan = blobs('SELECT span FROM spans WHERE sku = ? ORDER BY before DESC LIMIT 1');
    this.putSpan = db.prepare('INSERT INTO spans VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET span = excluded.span');
  }

  /** Where in the topic the stored entries end. */
  position(): Position {
    const row = this.db.prepare<[], { offset: number; epoch: number | null }>('SELECT * FROM progress').get();
    return { offset: row?.offset ?? 0, epoch: row?.epoch ?? undefined };
  }

  bytes(): number {
    return Number(
      this.db.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size').pluck().get(),
    );
  }

  /**
   * Moves entries from the map to the file, in one transaction with the offset after them. It yields between slices of
   * the work, and what it has moved by then can be read.
   */
  *append(entriesBySku: Map<string, readonly LedgerEntry[]>, { offset, epoch }: Position): Generator<void> {
    this.db.exec('BEGIN');
    let done = 0;
    // In key order, each page of spans is read and written once, however small the cache is.
    for (const sku of [...entriesBySku.keys()].sort()) {
      this.chain(sku, entriesBySku.get(sku) ?? []);
      entriesBySku.delete(sku);
      if (++done % SKUS_PER_SLICE !== 0) continue;
      this.sealSlab();
      yield;
    }
    this.sealSlab();
    this.db.prepare('REPLACE INTO progress VALUES (1, ?, ?, ?)').run(offset, offset, epoch ?? null);
    this.db.exec('COMMIT');
  }

  /** The SKUs from `first` on, each with all of its spans, as far as about `limit` spans reach. */
  spansFrom(first: string, limit: number): [sku: string, spans: Span[]][] {
    const rows = this.getSpansFrom.all(first, limit);
    const found: [string, Span[]][] = [];
    for (const [sku, stored] of rows) {
      const last = found.at(-1);
      if (last?.[0] === sku) last[1].push(readSpan(sku, stored));
      else found.push([sku, [readSpan(sku, stored)]]);
    }
    const cut = rows.length === limit ? found.at(-1) : undefined;
    if (cut) cut[1] = this.spans(cut[0]);
    return found;
  }

  spans(sku: string): Span[] {
    return this.getSpans.all(sku).map((stored) => readSpan(sku, stored));
  }

  /** As in `SpanReader`. A caller that reads many spans keeps `slabs` between them. */
  entries(span: Span, since = -Infinity, slabs = new Map<number, Buffer>()): LedgerEntry[] {
    const entries: LedgerEntry[] = [];
    for (let { address } = span; entries.length < span.count; ) {
      const id = Math.floor(address / SLAB_BYTES);
      let slab = slabs.get(id);
      if (!slab) {
        slab = verified(`slab ${id}`, this.getSlab.get(id));
        slabs.set(id, slab);
      }
      const input = new ByteReader(slab, address - id * SLAB_BYTES);
      address = input.integer();
      const entry = ledgerChanges.codec.read(input);
      if (entry.bookedAt + span.leadMs < since) break;
      entries.push(entry);
    }
    return entries.reverse();
  }

  close(): void {
    this.db.close();
  }

  discard(): void {
    discardCache(this.db);
  }

  private chain(sku: string, entries: readonly LedgerEntry[]): void {
    const stored = this.getLastSpan.get(sku);
    let span = stored && readSpan(sku, stored);
    for (let i = 0, entry = entries[0]; entry; entry = entries[++i]) {
      if (!span || span.count === SPAN_ENTRIES) span = spanAfter(span, entry);
      if (this.slab.length >= SLAB_BYTES) this.sealSlab();
      const address = this.slabId * SLAB_BYTES + this.slab.length;
      this.slab.integer(span.address);
      ledgerChanges.codec.write(this.slab, entry);
      extend(span, entry, address);
      if (span.count === SPAN_ENTRIES || i === entries.length - 1) this.store(sku, span);
    }
  }

  private store(sku: string, span: Span): void {
    this.scratch.length = 0;
    spanPacking.write(this.scratch, span);
    this.putSpan.run(sku, span.before, signed(sku, this.scratch));
  }

  private sealSlab(): void {
    if (this.slab.length > 0) this.putSlab.run(this.slabId, signed(`slab ${this.slabId++}`, this.slab));
    this.slab.length = 0;
  }
}

function readSpan(sku: string, stored: Buffer): Span {
  return spanPacking.read(new ByteReader(verified(sku, stored)));
}

/** Ends the bytes with a checksum of them and of their key, because SQLite does not notice a changed value. */
function signed(key: string, out: ByteWriter): Buffer {
  const checksum = crc32c(out.view(), crc32c(key));
  out.reserve(CHECKSUM_BYTES);
  out.length = out.buffer.writeUInt32LE(checksum, out.length);
  return out.view();
}

function verified(key: string, stored: unknown): Buffer {
  if (typeof key === 'string' && Buffer.isBuffer(stored) && stored.length > CHECKSUM_BYTES) {
    const bytes = stored.subarray(0, -CHECKSUM_BYTES);
    if (crc32c(bytes, crc32c(key)) === stored.readUInt32LE(bytes.length)) return bytes;
  }
  throw damage(`the history of ${key} is missing, or fails its checksum`);
}

/** History only grows, so reading all of it at each start would take minutes. Other damage is found when it is read. */
function checkEnds(db: Database): void {
  const ends = db.prepare('SELECT id = 1 AND offset = copy AND (SELECT max(id) FROM slabs) > 0 FROM progress').pluck();
  if (String(ends.all()) !== '1') throw damage(`${db.name} does not know where in the topic it ends`);
}
