import type { TopicPartition } from '../log/log';
import type { Processor } from '../service';
import { BUSY } from '../stages/catch-up';
import type { StageEnvironment } from '../stages/stage';
import { groupOf } from '../topic';
import type { Progress } from './bookkeeping';
import { journalLoss } from './faults';

/** A processor never resumes from its group's offsets, but they are a witness to how far its journal had got. */
export function offsetMetadata(journalId: string, commit: number, busy: boolean): string {
  return [busy && BUSY, commit > 0 && `commit ${commit} of ${journalId}`].filter(Boolean).join(' ');
}

/** Halts if the group was told of a commit that the journal no longer has. Nothing in the journal itself shows that. */
export async function checkAgainstGroup<S>(
  { log, service }: StageEnvironment<S>,
  { inboxes }: Processor<S, unknown>,
  journal: TopicPartition & Readonly<{ id: string }>,
  progress: Progress | undefined,
): Promise<void> {
  const targets = inboxes.map(({ name }) => ({ topic: name, partition: journal.partition }));
  for (const committed of await log.committedOffsets(groupOf(service), targets)) {
    const [, commit, journalId] = /^(?:\w+ )?commit (\d+) of (\S+)/.exec(committed?.metadata ?? '') ?? [];
    if (!progress && (commit || committed?.offset)) {
      throw journalLoss(journal, 'holds no commit, although its service has handled messages');
    }
    if (progress && journalId === journal.id && Number(commit) > progress.commit) {
      throw journalLoss(journal, `has lost its tail: it ends at commit ${progress.commit}, and had ${commit}`);
    }
  }
}
