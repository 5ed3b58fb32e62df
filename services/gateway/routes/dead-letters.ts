import { z } from 'zod';
import {
  type Closing,
  discardDeadLetters,
  listCauses,
  retryDeadLetters,
} from '../../../client/dead-letters/dead-letters';
import { pageOfLetters } from '../../../client/dead-letters/letter-page';
import { letterCauses, letterPage } from '../../../schemas/queries/letter-views';
import * as answers from '../answers';
import { MAX_LISTED_BYTES } from '../limits';
import { Refusal } from '../refusal';
import { limit, name, optionallySigned, read, write } from '../route';

const id = z.int().min(0);
const cause = name.optional().describe('The id of a cause.');
const closing = {
  ids: z.array(id).min(1).max(1000).optional(),
  cause,
  through: id.optional().describe('With `cause`: the id of the newest letter to take.'),
  ...optionallySigned,
};

export const deadLetterRoutes = [
  read('/v1/dead-letters', {
    id: 'listDeadLetters',
    summary: 'The newest open dead letters, oldest first.',
    input: { topic: name.optional(), cause, after: z.coerce.number().int().min(0).optional(), limit: limit(50, 200) },
    answer: letterPage,
    handle: (gateway, selection) => pageOfLetters(gateway, { ...selection, maxBytes: MAX_LISTED_BYTES }),
  }),
  read('/v1/dead-letters/causes', {
    id: 'listDeadLetterCauses',
    summary: 'The causes of the open dead letters, the commonest first.',
    input: { topic: name.optional(), cause, limit: limit(50, 1000) },
    answer: letterCauses,
    async handle(gateway, { limit: most, ...selection }) {
      const causes = await listCauses(gateway, selection);
      return { total: causes.length, causes: causes.slice(0, most) };
    },
  }),
  write('/v1/dead-letters/retry', {
    id: 'retryDeadLetters',
    summary: 'Send dead letters back to their topics, once however often it is asked.',
    input: closing,
    answer: answers.retried,
    handle: (gateway, request) => retryDeadLetters(gateway, bounded(request)),
  }),
  write('/v1/dead-letters/discard', {
    id: 'discardDeadLetters',
    summary: 'Close dead letters without sending them.',
    input: closing,
    answer: answers.discarded,
    handle: (gateway, request) => discardDeadLetters(gateway, bounded(request)),
  }),
];

/** A request that is repeated must not take letters that have come since the first. */
function bounded(request: Closing): Closing {
  if (request.ids || (request.cause !== undefined && request.through !== undefined)) return request;
  throw new Refusal(400, 'give ids, or cause and through');
}
