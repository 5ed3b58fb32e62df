import { createHash } from 'node:crypto';
import type { Place } from '../../domain/levels';

/** A file that has been read, and not yet sent. `digest` stands for its rows. */
export type Draft = Readonly<{ digest: string; places: readonly Place[]; countedAt: number; complete: boolean }>;

export const IMPORT_PREFIX = 'import-';

/** How the id of every import of these rows starts, whatever their date. */
export function contentPrefix({ digest, places }: Draft): string {
  return IMPORT_PREFIX + shortHash(digest, places);
}

/** The same rows and date get the same id, so sending them again repeats a snapshot. An undone id is never used again. */
export function importId(draft: Draft, timesUndone = 0): string {
  return contentPrefix(draft) + shortHash(draft.digest, draft.countedAt, draft.complete, timesUndone);
}

function shortHash(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 8);
}
