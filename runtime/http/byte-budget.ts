/** An unfinished upload, or an answer that has not been read. `evict` must let go of its bytes. */
export type Holder = Readonly<{ evict(): void }>;

/**
 * Bounds the memory that slow clients hold together. When it runs out, the oldest holders are evicted. Refusing the
 * newest instead would let a few clients that never finish shut out all the others.
 */
export class ByteBudget {
  /** Oldest first. */
  private readonly holders = new Map<Holder, number>();
  private total = 0;

  constructor(private readonly maxBytes: number) {}

  /** Sets how much one holder has, and evicts others to make room. */
  hold(holder: Holder, bytes: number): void {
    this.total += bytes - (this.holders.get(holder) ?? 0);
    this.holders.set(holder, bytes);
    for (const oldest of this.holders.keys()) {
      if (this.total <= this.maxBytes) return;
      if (oldest === holder) continue;
      this.release(oldest);
      oldest.evict();
    }
  }

  release(holder: Holder): void {
    this.total -= this.holders.get(holder) ?? 0;
    this.holders.delete(holder);
  }
}
