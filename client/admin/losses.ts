import type { LogAccess } from '../../runtime/log/log';
import { LOSS_CAUSES } from '../../runtime/stages/halt';
import { allTopics } from '../../schemas/topics';
import { openLetters, readLetters } from '../dead-letters/open-letters';
import { deadLetterValue } from '../topics/topic-entries';

/** Something that an operator set aside, or chose to go on without. `service` reads the topic that it was in. */
export type Loss = Readonly<{ service: string; message: string }>;

/**
 * A loss leaves no lag and no trace in the ledger, so all would look well. Its dead letter stands for it until an
 * operator has made it good, and closed the letter.
 */
export async function readLosses(source: LogAccess): Promise<Loss[]> {
  const losses: Loss[] = [];
  for await (const page of readLetters(source, await openLetters(source))) {
    for (const { id, record } of page) {
      const { topic, cause } = deadLetterValue(record);
      if (!Object.values(LOSS_CAUSES).some((prefix) => cause.startsWith(`${prefix}: `))) continue;
      // A timer's letter names its service's journal, which has no reader.
      const service = allTopics([]).find(({ name }) => name === topic)?.reader ?? topic.replace(/\..*/, '');
      losses.push({ service, message: `dead letter ${id} is still open: ${cause}` });
    }
  }
  return losses;
}
