import type { LogAccess } from '../../../runtime/log/log';
import { LOSS_CAUSES } from '../../../runtime/stages/halt';
import { openLetters, readLetters } from '../../dead-letters/open-letters';
import { deadLetterValue } from '../../topics/topic-entries';
import type { Difference } from './audit';

/**
 * What was set aside or lost left no trace in the ledger, so the ledger agrees with itself and is still wrong. Its dead
 * letter stands for the loss until an operator has made it good, and closed the letter.
 */
export async function* openLosses(source: LogAccess): AsyncGenerator<Difference> {
  for await (const page of readLetters(source, await openLetters(source))) {
    for (const { id, record } of page) {
      const { cause } = deadLetterValue(record);
      if (!Object.values(LOSS_CAUSES).some((prefix) => cause.startsWith(`${prefix}: `))) continue;
      yield { sku: null, check: 'lost', message: `dead letter ${id} is still open: ${cause}` };
    }
  }
}
