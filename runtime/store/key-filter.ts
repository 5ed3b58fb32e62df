const WORDS = 2 ** 17;
/** With fewer keys than this, it rules out nearly all others. */
const FEW_KEYS = 100_000;

export type FilterState = Readonly<{ words: Int32Array | null; added: number }>;

export function hashKey(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

/**
 * A Bloom filter of the keys that a table has had, so that a new SKU, order or event id seldom costs a look in SQLite.
 * It takes half a megabyte, and rules out nine in ten new keys at half a million rows. Beyond that it only helps less.
 */
export class KeyFilter {
  private words: Int32Array | null;
  /** Counts only the keys that set a bit. */
  private added: number;

  constructor({ words, added }: FilterState = { words: null, added: 0 }) {
    this.words = words;
    this.added = added;
  }

  get state(): FilterState {
    return { words: this.words, added: this.added };
  }

  /** It never forgets a key, so a table whose rows come and go needs a new one now and then. */
  get isCrowded(): boolean {
    return this.added > FEW_KEYS;
  }

  add(hash: number): void {
    this.words ??= new Int32Array(WORDS);
    const at = hash & (WORDS - 1);
    const word = this.words[at] ?? 0;
    this.words[at] = word | bitsOf(hash);
    if (this.words[at] !== word) this.added++;
  }

  mayHave(key: string): boolean {
    if (!this.words) return false;
    const hash = hashKey(key);
    return (~(this.words[hash & (WORDS - 1)] ?? 0) & bitsOf(hash)) === 0;
  }
}

/** Three bits of one word, so that a look costs one cache miss. A shift uses only the low five bits of its count. */
function bitsOf(hash: number): number {
  return (1 << (hash >>> 17)) | (1 << (hash >>> 22)) | (1 << (hash >>> 27));
}
