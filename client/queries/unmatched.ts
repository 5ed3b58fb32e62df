import { foldSku, LIKELY, likeness } from '../../domain/likeness';
import type { Connection } from '../../runtime/service';
import { type MatchingPage, matchingQuery, type UnmatchedSku } from '../../schemas/queries/ledger';
import { walkLedger } from './places';
import { bySku } from './stock';

export const MAX_UNMATCHED = 1000;

/** `likeliest` is the known SKU whose code is most alike, or the first of several that are equally so. */
export type Unmatched = UnmatchedSku & Readonly<{ likeliest: string | null }>;

/** The SKUs that need mapping or counting, those with the most units first. It reads the whole catalogue twice. */
export async function unmatchedSkus(
  { queries }: Connection,
  { limit }: Readonly<{ limit: number }>,
): Promise<{ total: number; skus: Unmatched[] }> {
  const walk = (take: (page: MatchingPage) => void): Promise<void> =>
    walkLedger(queries, matchingQuery, (after) => ({ after }), take);
  const all: UnmatchedSku[] = [];
  await walk(({ unmatched }) => all.push(...unmatched));
  all.sort((a, b) => b.reserved + b.shipped - a.reserved - a.shipped || bySku(a, b));
  const searches = all.slice(0, limit).map((unmatched) => {
    return { unmatched, folded: foldSku(unmatched.sku), likeliest: null as string | null, best: LIKELY };
  });
  const compare = (sku: string): void => {
    const folded = foldSku(sku);
    for (const search of searches) {
      const score = likeness(search.folded, folded);
      if (score < search.best || (score === search.best && search.likeliest !== null && search.likeliest < sku))
        continue;
      search.likeliest = sku;
      search.best = score;
    }
  };
  if (searches.length > 0) await walk(({ known }) => known.forEach(compare));
  return { total: all.length, skus: searches.map(({ unmatched, likeliest }) => ({ ...unmatched, likeliest })) };
}
