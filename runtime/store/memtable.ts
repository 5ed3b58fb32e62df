import { ByteReader, ByteWriter } from '../codec/bytes';
import { AddressIndex } from './address-index';
import { hashBytes, markReplaced, REPLACED, readBodyLength, readDueAt, readIsExpired } from './entry';

/** An address is a chunk's number and an offset in it, 16 bits each. */
export const CHUNK_BYTES = 2 ** 16;
const CHUNK_NUMBERS = 2 ** 16;

type Chunk = {
  readonly bytes: Buffer;
  used: number;
  /** The entries before this point are in SQLite. */
  saved: number;
  /** The journal offset of the first entry that is not in SQLite. */
  unsavedSince: number;
  /** No entry lies later in the journal than this. */
  upTo: number;
};

/** The body lies between `start` and `end`, and is empty if the row has been deleted or has expired. */
export type Unsaved = Readonly<{
  key: string;
  bytes: Buffer;
  start: number;
  end: number;
  dueAt: number;
  chunk: Readonly<Pick<Chunk, 'unsavedSince' | 'upTo'>>;
}>;

/** Gives out chunks, and later asks for the oldest back. */
export type ChunkSource = Readonly<{ take(bytes: number): Buffer }>;

const keyBytes = new ByteWriter();

/**
 * One table's most recent committed entries, as the journal's own bytes, with an index of the newest for each key.
 * A row that changes again while it is here never reaches SQLite in its older form, which saves most writes.
 */
export class Memtable {
  /** Oldest first. */
  private readonly chunks: Chunk[] = [];
  private firstNumber = 0;
  /** No chunk before this one has unsaved entries. */
  private firstUnsaved = 0;
  private readonly index = new AddressIndex();
  private readonly input = new ByteReader(Buffer.alloc(0));
  /** Set by `find`. */
  bodyLength = 0;
  unsavedBytes = 0;

  constructor(private readonly source: ChunkSource) {}

  /** The journal offset from which a replay brings back all that SQLite lacks. */
  get unsavedSince(): number {
    const chunk = this.chunks[this.firstUnsaved];
    return chunk && chunk.saved < chunk.used ? chunk.unsavedSince : Infinity;
  }

  get savedChunks(): number {
    return this.firstUnsaved;
  }

  /** Whether the oldest chunks hold nothing that SQLite lacks. */
  isSaved(chunkCount: number): boolean {
    return this.firstUnsaved >= chunkCount || this.unsavedSince === Infinity;
  }

  /** Adds the entries of one journal record, and returns the earliest due time among them. */
  append(record: Buffer, start: number, end: number, journalOffset: number, upTo = journalOffset): number {
    const chunk = this.chunkWithRoom(end - start);
    chunk.upTo = Math.max(chunk.upTo, upTo);
    if (chunk.saved === chunk.used) chunk.unsavedSince = journalOffset;
    this.needsReplayFrom(journalOffset);
    const base = this.addressOf(this.chunks.length - 1);
    const { bytes } = chunk;
    const input = new ByteReader(bytes, chunk.used);
    chunk.used += record.copy(bytes, chunk.used, start, end);
    this.unsavedBytes += end - start;
    let earliest = Infinity;
    while (input.at < chunk.used) {
      const entry = input.at;
      const keyEnd = input.size() + input.at;
      const hash = hashBytes(bytes, entry, keyEnd);
      const slot = this.slotOfKey(hash, bytes, entry, keyEnd);
      if (slot < 0) this.index.add(hash, base | entry);
      else {
        const old = this.index.address(slot);
        markReplaced(this.chunkAt(old).bytes, (old & 0xffff) + keyEnd - entry);
        this.index.replace(slot, base | entry);
      }
      input.at = keyEnd;
      const next = readBodyLength(input) + input.at;
      if (next > chunk.used) throw new RangeError(`an entry runs past the end of journal record ${journalOffset}`);
      if (next > input.at) earliest = Math.min(earliest, readDueAt(input));
      input.at = next;
    }
    return earliest;
  }

  /** A reader at the body of the key's newest entry, valid until the next call. Null if the key is not here. */
  find(key: string): ByteReader | null {
    const slot = this.slotOf(key);
    if (slot < 0) return null;
    const address = this.index.address(slot);
    this.input.buffer = this.chunkAt(address).bytes;
    this.input.at = (address & 0xffff) + keyBytes.length;
    this.bodyLength = readBodyLength(this.input);
    return this.input;
  }

  hasUnsaved(key: string): boolean {
    const slot = this.slotOf(key);
    if (slot < 0) return false;
    const address = this.index.address(slot);
    return (address & 0xffff) >= this.chunkAt(address).saved;
  }

  /**
   * Hands over the unsaved entries of the oldest chunks that nothing newer has replaced, and counts them as saved.
   * Returns how many bytes of the journal that covers.
   */
  save(chunkCount: number, now: number, write: (entry: Unsaved) => void): number {
    let covered = 0;
    for (; this.firstUnsaved < chunkCount; this.firstUnsaved++) {
      const chunk = this.chunks[this.firstUnsaved];
      if (!chunk) break;
      const input = new ByteReader(chunk.bytes);
      this.eachNewest(this.firstUnsaved, chunk.saved, (entry) => {
        input.at = entry;
        const key = input.text();
        const length = readBodyLength(input);
        const start = input.at;
        const gone = length === 0 || readIsExpired(input, now);
        input.at = start;
        const dueAt = gone ? Infinity : readDueAt(input);
        write({ key, bytes: chunk.bytes, start, end: gone ? start : start + length, dueAt, chunk });
      });
      covered += chunk.used - chunk.saved;
      chunk.saved = chunk.used;
      if (chunk === this.chunks.at(-1)) break;
    }
    this.unsavedBytes -= covered;
    return covered;
  }

  /** Forgets the oldest chunk, which must have been saved. */
  dropOldest(): void {
    const base = this.addressOf(0);
    const { bytes } = this.chunkAt(base);
    this.eachNewest(0, 0, (entry, keyEnd) => {
      let slot = this.index.first(hashBytes(bytes, entry, keyEnd));
      while (slot >= 0 && this.index.address(slot) !== (base | entry)) slot = this.index.next(slot);
      if (slot >= 0) this.index.remove(slot);
    });
    this.chunks.shift();
    this.firstNumber = (this.firstNumber + 1) % CHUNK_NUMBERS;
    this.firstUnsaved = Math.max(0, this.firstUnsaved - 1);
  }

  /** A record that is applied again replaces its first copy, which is then never saved. The oldest chunk must know. */
  private needsReplayFrom(journalOffset: number): void {
    for (let position = this.chunks.length - 1; position >= this.firstUnsaved; position--) {
      const chunk = this.chunks[position];
      if (!chunk || chunk.unsavedSince < journalOffset) return;
      chunk.unsavedSince = journalOffset;
    }
  }

  private chunkWithRoom(bytes: number): Chunk {
    const last = this.chunks.at(-1);
    if (last && last.used + bytes <= CHUNK_BYTES) return last;
    if (this.unsavedSince === Infinity) this.firstUnsaved = this.chunks.length;
    const chunk = { bytes: this.source.take(bytes), used: 0, saved: 0, unsavedSince: 0, upTo: 0 };
    this.chunks.push(chunk);
    return chunk;
  }

  private addressOf(position: number): number {
    return (this.firstNumber + position) << 16;
  }

  private chunkAt(address: number): Chunk {
    const chunk = this.chunks[((address >>> 16) - this.firstNumber) & 0xffff];
    if (!chunk) throw new RangeError(`no chunk holds address ${address}`);
    return chunk;
  }

  private slotOf(key: string): number {
    keyBytes.length = 0;
    keyBytes.text(key);
    const { buffer, length } = keyBytes;
    return this.slotOfKey(hashBytes(buffer, 0, length), buffer, 0, length);
  }

  /** The bytes of a key include its length, so no key is the start of another. */
  private slotOfKey(hash: number, key: Buffer, start: number, end: number): number {
    for (let slot = this.index.first(hash); slot >= 0; slot = this.index.next(slot)) {
      const address = this.index.address(slot);
      const { bytes } = this.chunkAt(address);
      const shift = (address & 0xffff) - start;
      let at = start;
      while (at < end && key[at] === bytes[at + shift]) at++;
      if (at === end) return slot;
    }
    return -1;
  }

  /** Visits the entries of a chunk, from an offset on, that are the newest for their keys. */
  private eachNewest(position: number, from: number, visit: (entry: number, keyEnd: number) => void): void {
    const { bytes, used } = this.chunkAt(this.addressOf(position));
    for (const input = new ByteReader(bytes, from); input.at < used; ) {
      const entry = input.at;
      const keyEnd = input.integer() + input.at;
      input.at = keyEnd;
      const length = readBodyLength(input);
      input.at += length & ~REPLACED;
      if (length < REPLACED) visit(entry, keyEnd);
    }
  }
}
