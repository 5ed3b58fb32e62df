const FIRST_SLOTS = 64;
const EMPTY = 0;

/**
 * An open-addressing table from hashes to 32-bit addresses. It lives outside the JavaScript heap, so millions of
 * entries cost the garbage collector nothing. The owner compares keys, by walking `first` and `next` to -1.
 */
export class AddressIndex {
  /** Pairs of hash and address. */
  private cells = new Int32Array(FIRST_SLOTS * 2);
  private mask = FIRST_SLOTS - 1;
  private size = 0;

  /** The first slot that holds this hash, or -1. */
  first(hash: number): number {
    return this.seek(hash || 1, hash || 1);
  }

  next(slot: number): number {
    return this.seek(this.hashAt(slot), slot + 1);
  }

  address(slot: number): number {
    return this.cells[slot * 2 + 1] ?? 0;
  }

  replace(slot: number, address: number): void {
    this.cells[slot * 2 + 1] = address;
  }

  add(hash: number, address: number): void {
    if (++this.size > this.mask * 0.7) this.resize((this.mask + 1) * 2);
    this.place(hash || 1, address);
  }

  /** Shifts later entries back over the gap, so that no tombstone is left to slow down later searches. */
  remove(slot: number): void {
    const { cells, mask } = this;
    let gap = slot;
    for (let at = (gap + 1) & mask; this.hashAt(at) !== EMPTY; at = (at + 1) & mask) {
      if (((at - this.hashAt(at)) & mask) < ((at - gap) & mask)) continue;
      cells[gap * 2] = this.hashAt(at);
      cells[gap * 2 + 1] = this.address(at);
      gap = at;
    }
    cells[gap * 2] = EMPTY;
    if (--this.size < mask / 8 && mask >= FIRST_SLOTS) this.resize((mask + 1) / 2);
  }

  private hashAt(slot: number): number {
    return this.cells[slot * 2] ?? EMPTY;
  }

  private seek(hash: number, from: number): number {
    for (let slot = from & this.mask; ; slot = (slot + 1) & this.mask) {
      const found = this.hashAt(slot);
      if (found === hash) return slot;
      if (found === EMPTY) return -1;
    }
  }

  private place(hash: number, address: number): void {
    let slot = hash & this.mask;
    while (this.hashAt(slot) !== EMPTY) slot = (slot + 1) & this.mask;
    this.cells[slot * 2] = hash;
    this.cells[slot * 2 + 1] = address;
  }

  private resize(slots: number): void {
    const old = this.cells;
    this.cells = new Int32Array(slots * 2);
    this.mask = slots - 1;
    for (let at = 0; at < old.length; at += 2) {
      const hash = old[at] ?? EMPTY;
      if (hash !== EMPTY) this.place(hash, old[at + 1] ?? 0);
    }
  }
}
