import { createHash } from 'node:crypto';

/** A name that is the same in every process, and short enough to type. */
export function shortId(...parts: readonly string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}
