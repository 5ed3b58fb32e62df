const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** The partition that Kafka's Java client picks for this key: murmur2 of its UTF-8 bytes. */
export function partitionFor(key: string, partitions: number): number {
  return (murmur2(isAscii(key) ? key : Buffer.from(key).toString('latin1')) & 0x7fff_ffff) % partitions;
}

function isAscii(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}

/** Each character of `bytes` stands for one byte, so an ASCII key is hashed without being encoded. */
function murmur2(bytes: string): number {
  const whole = bytes.length & ~3;
  let hash = SEED ^ bytes.length;
  for (let i = 0; i < whole; i += 4) {
    const low = bytes.charCodeAt(i) | (bytes.charCodeAt(i + 1) << 8);
    const word = Math.imul(low | (bytes.charCodeAt(i + 2) << 16) | (bytes.charCodeAt(i + 3) << 24), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (whole < bytes.length) {
    for (let i = whole; i < bytes.length; i++) hash ^= bytes.charCodeAt(i) << (8 * (i - whole));
    hash = Math.imul(hash, MIX);
  }
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}
