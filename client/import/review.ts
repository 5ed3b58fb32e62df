import { zeroesTooMuch } from '../../domain/brake';
import { placeKey } from '../../domain/levels';
import { plural } from '../../domain/plural';
import type { Settings } from '../../domain/settings';
import { foldName } from '../../domain/settings/names';
import { StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatTime } from '../../runtime/wire/time';
import type { PreviewRow } from '../../schemas/queries/previews';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { quoted } from '../../stock-files/rows';
import { snapshotsBooked } from '../admin/snapshots';
import { allRows } from '../queries/pages';
import { snapshotPages } from '../queries/snapshots';
import { requireRunning } from '../running';
import { type Comparison, compare, totalChanges } from './compare';
import { contentPrefix, type Draft, IMPORT_PREFIX, importId } from './import-id';

export type ReviewOptions = Readonly<{
  settings: Settings;
  /** The warehouse that rows went to because neither the file nor a flag named one. */
  defaultWarehouse: string | null;
  exactNames?: boolean;
  yes?: boolean;
}>;

export type Review = Readonly<{
  id: string;
  /** What would change, or why that is not known. */
  comparison: Comparison | string;
  /** Why the file must not be sent. */
  objections: readonly string[];
}>;

/** Compares a file with the book before it is sent. While the services are down a file still queues, unchecked. */
export async function review(
  connection: Connection,
  draft: Draft,
  chunks: Iterable<PreviewRow[]>,
  options: ReviewOptions,
): Promise<Review> {
  try {
    return await reviewRunning(connection, draft, chunks, options);
  } catch (error) {
    if (!(error instanceof StocklineError)) throw error;
    return { id: importId(draft), comparison: error.message, objections: [] };
  }
}

async function reviewRunning(
  connection: Connection,
  draft: Draft,
  chunks: Iterable<PreviewRow[]>,
  options: ReviewOptions,
): Promise<Review> {
  await requireRunning(connection, 'ledger');
  await requireRunning(connection, 'snapshots');
  // A book that is behind still shows a wrong file better than none.
  await snapshotsBooked(connection).catch(() => {});
  const imports = await allRows(snapshotPages(connection, IMPORT_PREFIX));
  const sentAs = (id: string): Snapshot[] => imports.filter(({ snapshotId }) => snapshotId.startsWith(id));
  let id = importId(draft);
  for (let undone = 1; sentAs(id).some(({ undo }) => undo); undone++) id = importId(draft, undone);
  if (sentAs(id).length > 0) return { id, comparison: 'it has been sent before, with this date', objections: [] };

  const { settings, yes } = options;
  const comparison = await compare(connection.queries, draft, chunks, settings.snapshots.brake);
  const doubts = [
    ...massZeroing(comparison, settings),
    ...sameAsLast(draft, comparison, imports),
    ...newWarehouses(comparison, options),
  ];
  return { id, comparison, objections: [...tooOld(draft, comparison, yes), ...(yes ? [] : doubts)] };
}

/** A few positions may well have been counted by hand since the file was made. */
function tooOld({ countedAt }: Draft, comparison: Comparison, yes = false): string[] {
  const { older, known, opened } = totalChanges(comparison);
  const rows = known + opened;
  if (older === 0 || (older < rows && (yes || older * 2 <= rows))) return [];
  const share = older === rows ? 'all of its counts are' : `${older} of its ${plural(rows, 'count')} are`;
  const advice = `if it was counted after ${formatTime(countedAt)}, say when with --counted-at`;
  return [`${share} older than the book's, and would be discarded; ${advice}${older < rows ? ', or add --yes' : ''}`];
}

function massZeroing({ places }: Comparison, { snapshots }: Settings): string[] {
  return places.flatMap(({ warehouse, emptied, omitted, stockedInBook }) => {
    if (stockedInBook === null || !zeroesTooMuch(emptied + omitted, stockedInBook, snapshots.brake)) return [];
    const share = `${(emptied + omitted).toLocaleString('en')} of the ${plural(stockedInBook, 'stocked position')}`;
    return `it would zero ${share} in ${quoted(warehouse)}; if that is right, add --yes`;
  });
}

function sameAsLast(draft: Draft, comparison: Comparison, imports: readonly Snapshot[]): string[] {
  const standing = imports.filter(({ undo }) => !undo).sort((a, b) => a.startedAt - b.startedAt);
  const last = new Map(standing.map((snapshot) => [placeKey(snapshot), snapshot.snapshotId]));
  const prefix = contentPrefix(draft);
  const { repeated, older } = totalChanges(comparison);
  const isNewDate = repeated === 0 && older === 0;
  if (!isNewDate || !draft.places.every((place) => last.get(placeKey(place))?.startsWith(prefix))) return [];
  const harm = 'which would bring back whatever has been sold since';
  return [`it is the same file as last time under a new date, ${harm}; if it really is a new count, add --yes`];
}

function newWarehouses(comparison: Comparison, { settings, defaultWarehouse, exactNames }: ReviewOptions): string[] {
  const { places } = comparison;
  const inBook = comparison.inBook.map(({ warehouse }) => warehouse);
  const matched = places.filter(({ known }) => known > 0).map(({ warehouse }) => warehouse);
  const known = new Set([...inBook, ...matched, ...settings.warehouses.keys()]);
  const inFile = new Set(places.map(({ warehouse }) => warehouse));
  return [...inFile].flatMap((name) => {
    if (known.has(name)) return [];
    const twin = exactNames ? undefined : inBook.find((other) => foldName(other) === foldName(name));
    const others = [...known].filter((it) => !inFile.has(it) && settings.warehouses.get(it)?.sellable !== false);
    const opens = `it would open the warehouse ${quoted(name)}`;
    if (twin !== undefined) return `${opens}, which looks like ${quoted(twin)}; spell it so, or add --yes`;
    if (name !== defaultWarehouse || others.length === 0) return [];
    const beside = others.slice(0, 5).map(quoted).join(', ');
    return `${opens} beside ${beside}, only because it names none; name one with --warehouse, or add --yes`;
  });
}
