import { createHash } from 'node:crypto';
import { createReadStream, type Stats, statSync } from 'node:fs';
import { tooFarAhead } from '../../domain/arrival';
import { hasCode, StocklineError } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import { badFile } from '../../stock-files/rows';
import { type ReadOptions, type StockFile, withStockFile } from '../../stock-files/stock-file';
import type { Position } from '../../stock-files/tally';
import { type Destination, type Snapshot, sendSnapshots } from './snapshot-sender';

const POSITIONS_PER_PROGRESS = 4096;

export type ImportOptions = Omit<ReadOptions, 'onProgress'> &
  Readonly<{ countedAt?: number; now: number; onProgress?(step: 'reading' | 'sending', share: number): void }>;

export type Totals = { rows: number; skus: number; units: number };
export type Imported = Readonly<
  Omit<StockFile, 'positions' | 'talliedRows'> & Totals & { countedAt: number; snapshots: readonly Snapshot[] }
>;

/** Reads a stock file to its end, and then sends it. With no destination it is a dry run. */
export async function importFile(path: string, options: ImportOptions, to: Destination | null): Promise<Imported> {
  try {
    return await readAndSend(path, options, to);
  } catch (error) {
    if (!hasCode(error, 'bad_record')) throw error;
    throw badFile(`cannot import ${path}: ${error.message}`, error);
  }
}

async function readAndSend(path: string, options: ImportOptions, to: Destination | null): Promise<Imported> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw badFile(stats ? 'it is not a regular file' : 'there is no such file');
  const countedAt = options.countedAt ?? Math.floor(stats.mtimeMs);
  if (tooFarAhead(countedAt, options.now) !== null) {
    const time = formatTime(countedAt);
    throw new StocklineError('usage', `the count is dated ${time}, in the future; give its time with --counted-at`);
  }
  const onProgress = (share: number): void => options.onProgress?.('reading', share);
  return withStockFile(path, { ...options, onProgress }, async (file) => {
    const id = to ? await identify(path, countedAt, options) : '';
    requireUnchanged(path, stats);
    const totals = { rows: 0, skus: 0, units: 0 };
    const positions = totalled(file, totals, (share) => options.onProgress?.('sending', share));
    if (!to) {
      for (const _ of positions);
      return { ...file, ...totals, countedAt, snapshots: [] };
    }
    if (!file.hasCounts) throw badFile('no row has both a SKU and a quantity; --dry-run shows what was read');
    const plan = { id, countedAt, complete: options.complete ?? false, places: file.places };
    const snapshots = await sendSnapshots(to, plan, positions);
    return { ...file, ...totals, countedAt, snapshots };
  });
}

function* totalled(file: StockFile, totals: Totals, onProgress: (share: number) => void): Generator<Position> {
  let lastSku: string | null = null;
  let seen = 0;
  for (const position of file.positions) {
    if (position.quantity !== null) {
      totals.rows++;
      totals.units += position.quantity;
      if (position.sku !== lastSku) totals.skus++;
      lastSku = position.sku;
    }
    if (seen++ % POSITIONS_PER_PROGRESS === 0) onProgress(seen / file.talliedRows);
    yield position;
  }
}

/** The same file, read the same way, gets the same id, so sending it again repeats a snapshot and starts none. */
async function identify(path: string, countedAt: number, options: ImportOptions): Promise<string> {
  const { columns, sheet, encoding, decimal, warehouse, channel, complete, exactNames } = options;
  const hash = createHash('sha256');
  hash.update(JSON.stringify([countedAt, columns, sheet, encoding, decimal, warehouse, channel, complete, exactNames]));
  for await (const bytes of createReadStream(path)) hash.update(bytes);
  return `import-${hash.digest('hex').slice(0, 16)}`;
}

function requireUnchanged(path: string, before: Stats): void {
  const { size, mtimeMs } = statSync(path);
  if (size === before.size && mtimeMs === before.mtimeMs) return;
  throw badFile('it changed while it was being read; try again once it is written');
}
