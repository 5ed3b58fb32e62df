import { z } from 'zod';
import { int, list, text, time } from './stock-views';

export const ACTIONS = [
  'acknowledge',
  'adjust',
  'apply',
  'approve_snapshot',
  'clear',
  'close_delivery',
  'count',
  'discard_letters',
  'discard_snapshot',
  'edit_catalog',
  'import',
  'keep',
  'lift_strike',
  'reject',
  'release',
  'remove_sku',
  'republish',
  'reschedule_delivery',
  'retry_letters',
  'set_aside',
  'undo_snapshot',
] as const;

export const actionView = z.object({
  id: text,
  at: time,
  action: z.enum(ACTIONS),
  subject: text.describe('The SKU, order, snapshot or other thing that it was done to.'),
  detail: text.nullable(),
  by: text.nullable().describe('As the request gave it. Null if it named nobody.'),
  reason: text.nullable(),
});
export type ActionView = z.infer<typeof actionView>;

export const actionPage = z.object({ actions: list(actionView), next: int.nullable() });
export type ActionPage = z.infer<typeof actionPage>;
