import { placeKey } from '../../domain/levels';
import { addUnits } from '../../runtime/codec/quantity';
import type { Query, QueryClient } from '../../runtime/query';
import { type PlaceStock, placesQuery } from '../../schemas/queries/previews';
import { inEachPartition, linkedPages } from './pages';

/** Walks every partition of the ledger at once, and hands each page over as it comes. */
export async function walkLedger<A, P extends Readonly<{ next: string | null }>>(
  queries: QueryClient,
  question: Query<A, P>,
  argsOf: (after: string | null) => NoInfer<A>,
  take: (page: P) => void,
): Promise<void> {
  await inEachPartition(queries, question, async (partition) => {
    for await (const page of linkedPages((after) => queries.askPartition(question, partition, argsOf(after))))
      take(page);
  });
}

/** Every warehouse in the book, with its shared stock and each channel's own apart. It reads the whole catalogue. */
export async function placesInBook(queries: QueryClient, countedAt: number): Promise<PlaceStock[]> {
  const all = new Map<string, PlaceStock>();
  await walkLedger(
    queries,
    placesQuery,
    (after) => ({ countedAt, after }),
    ({ places }) => {
      for (const place of places) {
        const known = all.get(placeKey(place));
        if (known)
          for (const field of ['stocked', 'units', 'atRisk'] as const)
            known[field] = addUnits(known[field], place[field]);
        else all.set(placeKey(place), place);
      }
    },
  );
  return [...all].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, place]) => place);
}
