import { z } from 'zod';
import { letterCause } from './letter-views';
import { amount, flag, int, list, text, time } from './stock-views';

/** Worst first: a buyer who waits for a refund or for goods, then what is about to cause one, then the rest. */
export const ATTENTION_TITLES = {
  oversold: 'Oversold SKUs',
  to_cancel: 'Lines to cancel by hand',
  in_doubt: 'Lines in doubt',
  unmatched: 'Unmatched codes',
  snapshot: 'Held snapshots',
  channel: 'Failing channels',
  feed_mismatch: 'Feed mismatches',
  overdue: 'Overdue deliveries',
  dead_letters: 'Dead letters',
} as const;
export type AttentionKind = keyof typeof ATTENTION_TITLES;
export const attentionKind = z.enum(Object.keys(ATTENTION_TITLES) as AttentionKind[]);

const about = z
  .object({
    sku: text,
    warehouse: text,
    channel: text,
    orderId: text,
    lineId: text,
    snapshotId: text,
    deliveryId: text,
    cause: text.describe('The id of a cause of dead letters.'),
  })
  .partial();

const item = z.object({
  id: text.describe('The same for as long as it is about the same thing.'),
  kind: attentionKind,
  subject: text,
  message: text,
  remedy: text,
  since: time.nullable(),
  size: amount.describe('It rises as the item gets worse: units, or for dead letters the id of the newest.'),
  about,
  letters: letterCause.optional().describe('For dead letters, their cause.'),
  acknowledged: z.object({ by: text.nullable(), reason: text.nullable(), at: time }).nullable(),
});
export type AttentionItem = z.infer<typeof item>;

const group = z.object({
  kind: attentionKind,
  title: text,
  open: int.describe('How many have not been acknowledged.'),
  acknowledged: int,
  more: flag.describe('There are more than were looked at, and so more than the counts say.'),
  unavailable: text.nullable().describe('Why this kind could not be checked.'),
  items: list(item).describe('The worst first, and those that are acknowledged last.'),
});
export type AttentionGroup = z.infer<typeof group>;

export const attention = z.object({ open: int, groups: list(group) });
export type Attention = z.infer<typeof attention>;
