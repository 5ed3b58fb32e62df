import { z } from 'zod';
import { flag, int, list, text, time } from './stock-views';

export const letterCause = z.object({
  id: text,
  topic: text,
  cause: text.describe('Where its letters differ, in a number or an id, it has `…`.'),
  letters: int,
  retryable: int,
  newest: int.describe('The id of its newest letter. Pass it as `through`.'),
});
export type LetterCause = z.infer<typeof letterCause>;
export const letterCauses = z.object({ total: int.describe('How many causes there are.'), causes: list(letterCause) });

const letterDetails = z.object({
  causeId: text,
  retryable: flag.describe('False if it is incomplete, too large, or not from an inbound topic.'),
  decoded: text.nullable().describe('An Avro value, as JSON. Null for any other, or if its schema cannot be had.'),
  badLines: list(z.object({ number: int, of: int, line: text })).describe('The lines that the cause names, as JSON.'),
  otherLinesBooked: flag.describe('The event took effect, but for the lines that the cause names.'),
});
export type LetterDetails = z.infer<typeof letterDetails>;

const letter = letterDetails.extend({
  id: int,
  refusedAt: time,
  topic: text,
  partition: int,
  offset: int,
  key: text.nullable(),
  cause: text,
  original: z.unknown().describe('The refused bytes: text if they are UTF-8, and otherwise `{base64}`.'),
  truncated: flag.optional().describe('The list has only the start of this record.'),
});
export type Letter = z.infer<typeof letter>;

export const letterPage = z.object({
  total: int,
  letters: list(letter),
  next: int.nullable().describe('Pass this as `after` for the page of older letters. It is null on the last.'),
});
export type LetterPage = z.infer<typeof letterPage>;
