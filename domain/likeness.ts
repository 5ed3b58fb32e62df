import { distance } from 'fastest-levenshtein';

/** Codes that are less alike than this are taken to be unrelated. */
export const LIKELY = 0.6;
const SHORTEST_PART = 3;

/** Drops what people and spreadsheets change in a code without meaning to: case, accents, punctuation and leading zeros. */
export function foldSku(sku: string): string {
  return sku
    .normalize('NFKD')
    .toUpperCase()
    .replace(/(?<!\d)0+(?=\d)/g, '')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** How alike two folded codes are, from 0 to 1. One that only adds to the other, as AMZMUG does to MUG, is always likely. */
export function likeness(a: string, b: string): number {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  if (short === '') return 0;
  const share = short.length / long.length;
  if (short.length >= SHORTEST_PART && long.includes(short)) return LIKELY + (1 - LIKELY) * share;
  return share < LIKELY ? 0 : 1 - distance(a, b) / long.length;
}

/** The name that another is most likely a misspelling of, if any. */
export function nearestName(name: string, known: readonly string[]): string | null {
  const scored = known.map((each) => ({ each, score: likeness(foldSku(name), foldSku(each)) }));
  return scored.filter(({ score }) => score >= LIKELY).sort((a, b) => b.score - a.score)[0]?.each ?? null;
}
