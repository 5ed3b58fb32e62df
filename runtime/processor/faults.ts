import { hasCode, messageOf } from '../errors';
import type { LogPosition, TopicPartition } from '../log/log';

const RUNBOOK = 'see "StocklinePartitionHalted" in the runbook';

/** Something that one partition cannot get past without an operator. The message gives the cause and the way out. */
export class Halt extends Error {
  override readonly name = 'Halt';

  constructor(
    /** The topic that holds the fault. */
    readonly topic: string,
    message: string,
    readonly details: Readonly<{ cause?: unknown; setAsideId?: string; lostInput?: boolean }> = {},
  ) {
    super(message, { cause: details.cause });
  }
}

/** A message or a timer that failed. Its id is the same in every process, and after every restart. */
export type Culprit = Readonly<{ id: string; topic: string; description: string }>;

export function journalLoss({ topic, partition }: TopicPartition, cause: string): Halt {
  const wayOut = `Restore a backup only if no replica has a whole copy on its disk; ${RUNBOOK}`;
  return new Halt(topic, `${topic}/${partition} ${cause}. ${wayOut}`);
}

export function inboxLoss({ topic }: LogPosition, cause: string): Halt {
  const wayOut = `Restore a backup, or restart with --accept-lost-input and have the input sent again; ${RUNBOOK}`;
  return new Halt(topic, `${cause}. ${wayOut}`, { lostInput: true });
}

/** A failure of the service's own code. With no culprit it is put down to the journal, which holds the state. */
export function serviceFailure(journal: string, error: unknown, culprit: Culprit | null): Halt {
  if (error instanceof Halt) return error;
  const cause = messageOf(error).slice(0, 500);
  if (!culprit) return new Halt(journal, `${cause}. Restart once that is mended; ${RUNBOOK}`, { cause: error });
  const wayOut = `Run a release that handles it, or "stockline set-aside ${culprit.id} --reason TEXT"; ${RUNBOOK}`;
  const details = { cause: error, setAsideId: culprit.id };
  return new Halt(culprit.topic, `${culprit.description} failed: ${cause}. ${wayOut}`, details);
}

/** Whether the log, the disk or the deployment is at fault, and so every partition of the process. */
export function endsSession(error: unknown): boolean {
  if (hasCode(error, 'unavailable', 'fenced', 'out_of_range', 'misconfigured')) return true;
  const { code, syscall }: Partial<NodeJS.ErrnoException> = Object(error);
  return syscall !== undefined || String(code).startsWith('SQLITE_');
}
