import { type Stats, statSync } from 'node:fs';
import { tooFarAhead } from '../../domain/arrival';
import { addUnits } from '../../runtime/codec/quantity';
import { hasCode, wrongUsage } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import type { PreviewRow } from '../../schemas/queries/previews';
import { badFile } from '../../stock-files/rows';
import { type ReadOptions, type StockFile, withStockFile } from '../../stock-files/stock-file';
import type { Position } from '../../stock-files/tally';
import { type Draft, importId } from './import-id';
import type { Review } from './review';
import { type Destination, type Snapshot, sendSnapshots } from './snapshot-sender';
import { Spool } from './spool';

const POSITIONS_PER_PROGRESS = 4096;

export type Step = 'reading' | 'adding' | 'comparing' | 'sending';

export type ImportOptions = Omit<ReadOptions, 'onProgress'> &
  Readonly<{
    /** What messages call the file. By default, its path. */
    name?: string;
    countedAt?: number;
    now: number;
    onProgress?(step: Step, share: number): void;
    /** Sees the whole file before any of it is sent, and may object. */
    review?(draft: Draft, chunks: Iterable<PreviewRow[]>, file: StockFile): Promise<Review>;
    beforeSending?(id: string): Promise<void>;
  }>;

export type Totals = { rows: number; skus: number; units: number };
export type Imported = Readonly<
  Omit<StockFile, 'positions' | 'talliedRows'> &
    Totals & { countedAt: number; review: Review | null; snapshots: readonly Snapshot[] }
>;

/** Reads a stock file to its end, and then sends it. With no destination it is a dry run. */
export async function importFile(path: string, options: ImportOptions, to: Destination | null): Promise<Imported> {
  try {
    return await readAndSend(path, options, to);
  } catch (error) {
    if (!hasCode(error, 'bad_record')) throw error;
    throw badFile(`cannot import ${options.name ?? path}: ${error.message}`, error);
  }
}

async function readAndSend(path: string, options: ImportOptions, to: Destination | null): Promise<Imported> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw badFile(stats ? 'it is not a regular file' : 'there is no such file');
  const countedAt = options.countedAt ?? Math.floor(stats.mtimeMs);
  if (tooFarAhead(countedAt, options.now) !== null) {
    const time = formatTime(countedAt);
    throw wrongUsage(`the count is dated ${time}, in the future; give its time with --counted-at`);
  }
  const progress = (step: Step) => (share: number) => options.onProgress?.(step, share);
  return withStockFile(path, { ...options, onProgress: progress('reading') }, async (file) => {
    requireUnchanged(path, stats);
    const totals = { rows: 0, skus: 0, units: 0 };
    const spool = new Spool(totalled(file, totals, progress('adding')));
    try {
      if (to && totals.rows === 0) throw badFile('no row has both a SKU and a quantity; --dry-run shows what was read');
      const draft = { digest: spool.digest, places: file.places, countedAt, complete: options.complete ?? false };
      const chunks = { [Symbol.iterator]: (): Iterator<PreviewRow[]> => spool.chunks(progress('comparing')) };
      const review = (await options.review?.(draft, chunks, file)) ?? null;
      const plan = { ...draft, id: review?.id ?? importId(draft) };
      const sends = to && !review?.objections.length;
      if (sends) await options.beforeSending?.(plan.id);
      const snapshots = sends ? await sendSnapshots(to, plan, spool.chunks(progress('sending'))) : [];
      return { ...file, ...totals, countedAt, review, snapshots };
    } finally {
      spool.close();
    }
  });
}

function* totalled(file: StockFile, totals: Totals, onProgress: (share: number) => void): Generator<Position> {
  let lastSku: string | null = null;
  let seen = 0;
  for (const position of file.positions) {
    if (position.quantity !== null) {
      totals.rows++;
      totals.units = addUnits(totals.units, position.quantity);
      if (position.sku !== lastSku) totals.skus++;
      lastSku = position.sku;
    }
    if (seen++ % POSITIONS_PER_PROGRESS === 0) onProgress(seen / file.talliedRows);
    yield position;
  }
}

function requireUnchanged(path: string, before: Stats): void {
  const { size, mtimeMs } = statSync(path);
  if (size === before.size && mtimeMs === before.mtimeMs) return;
  throw badFile('it changed while it was being read; try again once it is written');
}
