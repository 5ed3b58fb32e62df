import { zeroesTooMuch } from '../../domain/brake';
import { type Place, placeKey } from '../../domain/levels';
import type { Brake } from '../../domain/settings';
import { addUnits } from '../../runtime/codec/quantity';
import { partitionFor } from '../../runtime/log/partitioner';
import type { QueryClient } from '../../runtime/query';
import {
  type CountChanges,
  countsPreviewQuery,
  type LevelChange,
  largestChanges,
  NO_CHANGES,
  type PlaceStock,
  type PreviewRow,
} from '../../schemas/queries/previews';
import { placesInBook } from '../queries/places';
import type { Draft } from './import-id';

/** Few enough that an order hardly waits for the answer, and that the longest names fit in one request. */
const ROWS_PER_QUESTION = 400;

/** `omitted` is what a complete file would zero by leaving it out. `stockedInBook` is null if it was not needed. */
export type PlaceChanges = Place & CountChanges & { omitted: number; stockedInBook: number | null };

export type Comparison = Readonly<{
  places: readonly PlaceChanges[];
  largest: readonly LevelChange[];
  /** Every place in the book. It is read only when a check needs it, as that takes a walk of the catalogue. */
  inBook: readonly PlaceStock[];
}>;

/** Asks the ledger what a file's rows would change. It may read the chunks twice. */
export async function compare(
  queries: QueryClient,
  draft: Draft,
  chunks: Iterable<PreviewRow[]>,
  brake: Brake,
): Promise<Comparison> {
  const { countedAt, complete } = draft;
  let judged = await judge(queries, draft, chunks);
  // Only the ledger knows which SKUs are names, so a file that has any is judged again, with one row for each SKU.
  if (judged.renamed.length > 0) judged = await judge(queries, draft, withNamesReplaced(chunks, judged.renamed));
  const { places, largest } = judged;

  const needsBook = ({ known, emptied, stocked }: PlaceChanges): boolean =>
    complete || known === 0 || zeroesTooMuch(emptied, stocked, brake);
  if (!places.some(needsBook)) return { places, largest, inBook: [] };
  const inBook = await placesInBook(queries, countedAt);
  const byKey = new Map(inBook.map((place) => [placeKey(place), place]));
  for (const place of places) {
    const { stocked = 0, atRisk = 0 } = byKey.get(placeKey(place)) ?? {};
    place.stockedInBook = stocked;
    if (complete) place.omitted = Math.max(0, atRisk - place.atRisk);
  }
  return { places, largest, inBook };
}

async function judge(
  queries: QueryClient,
  draft: Draft,
  chunks: Iterable<PreviewRow[]>,
): Promise<{ places: PlaceChanges[]; largest: LevelChange[]; renamed: PreviewRow[] }> {
  const { countedAt } = draft;
  const places = draft.places.map(
    (place): PlaceChanges => ({ ...place, ...NO_CHANGES, omitted: 0, stockedInBook: null }),
  );
  let largest: LevelChange[] = [];
  const renamed: PreviewRow[] = [];
  const ask = async (partition: number, rows: readonly PreviewRow[]): Promise<void> => {
    const named = Object.fromEntries(rows.map(([, place]) => [place, draft.places[place]]));
    const preview = await queries.askPartition(countsPreviewQuery, partition, { countedAt, places: named, rows });
    for (const [index, changes] of Object.entries(preview.byPlace)) addChanges(places[Number(index)], changes);
    largest = largestChanges([...largest, ...preview.largest]);
    renamed.push(...preview.renamed);
  };
  const partitions = await queries.partitions(countsPreviewQuery.service);
  for (const chunk of chunks) await Promise.all(questionsOf(chunk, partitions).map((question) => ask(...question)));
  return { places, largest, renamed };
}

/** Where a file has several names of one SKU, the largest count stands, as it will in the ledger. */
function* withNamesReplaced(chunks: Iterable<PreviewRow[]>, renamed: readonly PreviewRow[]): Generator<PreviewRow[]> {
  const standing = new Map<string, PreviewRow>();
  const keyOf = ([sku, place]: PreviewRow): string => `${place} ${sku}`;
  const add = (row: PreviewRow): void => {
    const other = standing.get(keyOf(row));
    if (!other || (row[2] ?? -Infinity) > (other[2] ?? -Infinity)) standing.set(keyOf(row), row);
  };
  renamed.forEach(add);
  for (const chunk of chunks) {
    const others = chunk.filter((row) => !standing.has(keyOf(row)));
    chunk.filter((row) => standing.has(keyOf(row))).forEach(add);
    yield others;
  }
  const rows = [...standing.values()];
  while (rows.length > 0) yield rows.splice(-ROWS_PER_QUESTION);
}

function questionsOf(chunk: readonly PreviewRow[], partitions: number): [partition: number, rows: PreviewRow[]][] {
  const questions: [number, PreviewRow[]][] = [];
  const filling: PreviewRow[][] = [];
  for (const row of chunk) {
    const partition = partitionFor(row[0], partitions);
    let rows = filling[partition];
    if (!rows || rows.length >= ROWS_PER_QUESTION) {
      rows = [];
      filling[partition] = rows;
      questions.push([partition, rows]);
    }
    rows.push(row);
  }
  return questions;
}

const FIELDS = Object.keys(NO_CHANGES) as (keyof CountChanges)[];

function addChanges(total: CountChanges | undefined, more: CountChanges): void {
  if (total) for (const field of FIELDS) total[field] = addUnits(total[field], more[field]);
}

export function totalChanges({ places }: Comparison): CountChanges & { omitted: number } {
  const total = { ...NO_CHANGES, omitted: 0 };
  for (const place of places) {
    addChanges(total, place);
    total.omitted += place.omitted;
  }
  return total;
}
