import { z } from 'zod';
import { amount, int, list, place, text, time } from './stock-views';

export const importView = z.object({
  id: text.describe('Undo it as the snapshot of this id.'),
  countedAt: time,
  sheet: text.nullable(),
  readAs: text.nullable().describe('The platform whose export it is.'),
  columns: text.describe('Which column was read as what.'),
  places: list(z.object(place)),
  rows: int,
  skus: int,
  units: amount,
  skipped: int,
  firstSkipped: list(z.object({ line: int, reason: text })),
  notCompared: text.nullable().describe('Why it could not be compared with the book.'),
  changes: list(text).describe('How many positions it changes, and how.'),
  largest: list(z.object({ sku: text, warehouse: text, from: amount, to: amount })),
  objections: list(text).describe('Why it would be refused.'),
});
export type ImportView = z.infer<typeof importView>;
