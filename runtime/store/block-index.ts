const FIRST_SLOTS = 2 ** 13;
const MOST_SLOTS = 2 ** 19;
const MOST_LOAD = 0.75;
const BLOCK_BITS = 0xffff;

/** A cell holds the top half of a key's hash, and its block's number from 1. An empty one is 0. */
type Segment = { readonly cells: Int32Array; readonly firstBlock: number; lastBlock: number; keys: number };

/**
 * Finds the blocks that may hold a key, in about six bytes of memory for each. It is a list of hash tables that only
 * ever fill, one after another, so none is resized, and the oldest is dropped whole with its blocks.
 */
export class BlockIndex {
  /** Oldest first. */
  private readonly segments: Segment[] = [];

  /** Blocks must come in the order of their ids. `hashes` has four bytes for each key. */
  add(block: number, hashes: Buffer): void {
    const segment = this.segmentWithRoom(block, hashes.length / 4);
    const { cells } = segment;
    const mask = cells.length - 1;
    for (let at = 0; at < hashes.length; at += 4) {
      const hash = hashes.readInt32LE(at);
      let slot = hash & mask;
      while (cells[slot] !== 0) slot = (slot + 1) & mask;
      cells[slot] = (hash & ~BLOCK_BITS) | (block - segment.firstBlock + 1);
    }
    segment.keys += hashes.length / 4;
    segment.lastBlock = block;
  }

  /** The newest block that may hold the key, among those from `first` to just before `end`. -1 if there is none. */
  newest(hash: number, first: number, end: number): number {
    for (let position = this.segments.length - 1; position >= 0; position--) {
      const segment = this.segments[position];
      if (!segment || segment.lastBlock < first) break;
      const { cells, firstBlock } = segment;
      const mask = cells.length - 1;
      let newest = -1;
      for (let slot = hash & mask, cell = cells[slot]; cell; slot = (slot + 1) & mask, cell = cells[slot]) {
        const block = firstBlock + (cell & BLOCK_BITS) - 1;
        if (((cell ^ hash) & ~BLOCK_BITS) === 0 && block >= first && block < end) newest = Math.max(newest, block);
      }
      if (newest >= 0) return newest;
    }
    return -1;
  }

  dropBefore(block: number): void {
    while ((this.segments[0]?.lastBlock ?? Infinity) < block) this.segments.shift();
  }

  private segmentWithRoom(block: number, keys: number): Segment {
    const last = this.segments.at(-1);
    if (last && last.keys + keys <= last.cells.length * MOST_LOAD && block - last.firstBlock < BLOCK_BITS) return last;
    let slots = last ? Math.min(4 * last.cells.length, MOST_SLOTS) : FIRST_SLOTS;
    while (keys > slots * MOST_LOAD) slots *= 2;
    const segment = { cells: new Int32Array(slots), firstBlock: block, lastBlock: block, keys: 0 };
    this.segments.push(segment);
    return segment;
  }
}
