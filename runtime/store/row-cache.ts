import { CHUNK_BYTES } from './memtable';

export interface ChunkHolder {
  /** Saves its oldest chunks to SQLite and forgets them. */
  evict(chunkCount: number): void;
}

type Loan = Readonly<{ holder: ChunkHolder; bytes: Buffer }>;

/** The memory that all of a process's memtables share. When it is full, the oldest chunk goes first. */
export class RowCache {
  private loans: Loan[] = [];
  private lentBytes = 0;
  private readonly spare: Buffer[] = [];

  constructor(private readonly capacityBytes: number) {}

  lend(holder: ChunkHolder, size: number): Buffer {
    const bytes = (size <= CHUNK_BYTES && this.spare.pop()) || Buffer.allocUnsafeSlow(Math.max(size, CHUNK_BYTES));
    this.loans.push({ holder, bytes });
    this.lentBytes += bytes.length;
    return bytes;
  }

  /** Takes as much as it can from one holder at a time, because SQLite is quicker with many rows in key order. */
  shrink(): void {
    for (let oldest = this.loans[0]; oldest && this.lentBytes > this.capacityBytes; oldest = this.loans[0]) {
      const { holder } = oldest;
      const wanted = Math.ceil((this.lentBytes - this.capacityBytes) / CHUNK_BYTES);
      const old = this.loans.slice(0, Math.ceil(this.loans.length / 4));
      const taken = old.filter((loan) => loan.holder === holder).slice(0, wanted);
      holder.evict(taken.length);
      this.reclaim(new Set(taken));
    }
  }

  /** For a holder that has closed. */
  forget(holder: ChunkHolder): void {
    this.reclaim(new Set(this.loans.filter((loan) => loan.holder === holder)));
  }

  private reclaim(returned: ReadonlySet<Loan>): void {
    this.loans = this.loans.filter((loan) => !returned.has(loan));
    for (const { bytes } of returned) {
      this.lentBytes -= bytes.length;
      if (bytes.length === CHUNK_BYTES) this.spare.push(bytes);
    }
  }
}
