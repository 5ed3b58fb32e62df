/**
 * A partition halts when going on would make its state wrong. It says why in the metadata of its committed offset, so
 * that any command can learn it from the group, even after the process has gone.
 */
const SEPARATOR = '\nhalted: ';
/** A broker takes 4,096 characters of metadata. */
const MAX_REASON_LENGTH = 1500;

/** Adds the reason for a halt, which gives the cause and the way out, to what the stage keeps in the metadata. */
export function withHalt(metadata: string, reason: string): string {
  return `${withoutHalt(metadata)}${SEPARATOR}${reason.slice(0, MAX_REASON_LENGTH)}`;
}

export function withoutHalt(metadata: string): string {
  return metadata.split(SEPARATOR)[0] ?? '';
}

/** Null if the partition has not halted. */
export function haltReason(metadata: string): string | null {
  const at = metadata.indexOf(SEPARATOR);
  return at < 0 ? null : metadata.slice(at + SEPARATOR.length);
}

/** How a dead letter's cause begins if it stands for something that the deployment has gone on without. */
export const LOSS_CAUSES = { setAside: 'set aside', lostInput: 'lost input', lostOutput: 'lost output' } as const;
