import { shortId } from '../../domain/short-id';

/** What letters have in common when one remedy will do for them all. */
export type Cause = { readonly id: string; readonly topic: string; text: string };

const MAX_LENGTH = 500;
const QUOTED_OR_WORD = /"(?:[^"\\]|\\.)*"|[^\s",;()]*[^\s",;:.()]/g;
const QUOTED_NUMBER_OR_TIME = /^"[-+\d][\d\s.,:/TZ+-]*"$/;

/**
 * Files a letter under its cause. Numbers, times and the record's own key do not tell causes apart. A quoted name does,
 * because adding the channel "ebay" does nothing for the letters that name "etsy".
 */
export function causeOf(known: Map<string, Cause>, topic: string, message: string, key: string): Cause {
  const text = message.slice(0, MAX_LENGTH);
  const own = new Set([key, ...key.split('/')]);
  const varies = (word: string): boolean =>
    word.startsWith('"') ? QUOTED_NUMBER_OR_TIME.test(word) : /\d/.test(word) || own.has(word);
  const general = text.replace(QUOTED_OR_WORD, (word) => (varies(word) ? '…' : word));
  const id = shortId(topic, general);
  const cause = known.get(id) ?? { id, topic, text };
  if (cause.text !== text) cause.text = general;
  known.set(id, cause);
  return cause;
}
