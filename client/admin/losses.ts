import { parseSettings } from '../../domain/settings';
import type { LogAccess } from '../../runtime/log/log';
import { requirePublished } from '../../runtime/settings/published-settings';
import { LOSS_CAUSES } from '../../runtime/stages/halt';
import { allTopics } from '../../schemas/topics';
import { openLetters, readLetters } from '../dead-letters/open-letters';
import { deadLetterValue } from '../topics/topic-entries';
import { describeLostOutput, findLostOutput, outputsOf } from './lost-output';

/** Something that was set aside or lost. `service` reads the topic that it was in, or writes it if it is output. */
export type Loss = Readonly<{ service: string; message: string }>;

/**
 * A loss leaves no lag and no trace in the ledger, so all would look well. Its dead letter stands for it until an
 * operator has made it good, and closed the letter.
 */
export async function readLosses(source: LogAccess): Promise<Loss[]> {
  const published = await requirePublished(source);
  const channels = parseSettings(published.settings).channels.map(({ name }) => name);
  const losses = (await findLostOutput(source.log, published, channels)).map((output) => ({
    service: output.writer,
    message: `${describeLostOutput(output)}. First run "stockline apply", which records the loss`,
  }));
  for await (const page of readLetters(source, await openLetters(source))) {
    for (const { id, record } of page) {
      const { topic, cause } = deadLetterValue(record);
      if (!Object.values(LOSS_CAUSES).some((prefix) => cause.startsWith(`${prefix}: `))) continue;
      // A timer's letter names its service's journal, which has no reader.
      const service =
        outputsOf(channels).find((output) => output.topic === topic)?.writer ??
        allTopics([]).find(({ name }) => name === topic)?.reader ??
        topic.replace(/\..*/, '');
      losses.push({ service, message: `dead letter ${id} is still open: ${cause}` });
    }
  }
  return losses;
}
