import { z } from 'zod';
import { listActions } from '../../../client/actions/actions';
import { ACTIONS, actionPage } from '../../../schemas/queries/action-views';
import { limit, name, read } from '../route';

export const actionsRoute = read('/v1/actions', {
  id: 'listActions',
  summary: 'What people have asked for, with who asked and why, newest first.',
  input: {
    action: z.enum(ACTIONS).optional(),
    text: name.optional().describe('Any part of who asked, the subject, the detail or the reason, in any case.'),
    after: z.coerce.number().int().min(0).optional(),
    limit: limit(50, 500),
  },
  answer: actionPage,
  handle: listActions,
});
