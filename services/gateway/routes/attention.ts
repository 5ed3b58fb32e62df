import { z } from 'zod';
import { acknowledge, readAttention } from '../../../client/attention/attention';
import { MAX_FINDINGS } from '../../../client/attention/finding';
import { attention, attentionKind } from '../../../schemas/queries/attention-views';
import { limit, name, read, signed, write } from '../route';

const seen = z.strictObject({
  id: name,
  size: z.number().min(0).optional().describe('As it was listed. An item that has got worse since stays open.'),
});

export const attentionRoutes = [
  read('/v1/attention', {
    id: 'getAttention',
    summary: 'What needs a person now, worst first.',
    input: { kind: attentionKind.optional(), limit: limit(20, MAX_FINDINGS).describe('For each kind.') },
    answer: attention,
    handle: (gateway, selection) => readAttention(gateway, gateway.settings(), selection),
  }),
  write('/v1/attention/acknowledge', {
    id: 'acknowledge',
    summary: 'Take items off the open list until they get worse or recur.',
    input: { items: z.array(seen).min(1).max(MAX_FINDINGS), ...signed },
    answer: z.object({ acknowledged: z.int() }),
    handle: (gateway, request) => acknowledge(gateway, gateway.settings(), request),
  }),
];
