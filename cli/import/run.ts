import { publishedSettings } from '../../client/admin/settings';
import { withConnection } from '../../client/connect';
import { formatTime } from '../../runtime/wire/time';
import type { ColumnFlags } from '../../stock-files/columns';
import { print, printJson, safeText, warn } from '../output';
import { type Imported, type ImportOptions, importFile } from './import-file';
import { ProgressBar } from './progress-bar';
import { SkippedReport } from './skipped-report';
import { summarise } from './summary';

type Flags = ColumnFlags &
  Omit<ImportOptions, 'columns' | 'settings' | 'now'> &
  Readonly<{ dryRun?: boolean; json?: boolean; skipped?: string }>;

export async function runImport(path: string, flags: Flags): Promise<void> {
  const imported = await importWithProgress(path, flags);
  const summary = summarise(imported, flags).map(safeText).join('\n');
  if (!flags.json) return print(summary);
  warn(summary);
  const { rows, skus, units, skipped, countedAt, snapshots } = imported;
  const sent = flags.dryRun ? {} : { countedAt: formatTime(countedAt), snapshots };
  return printJson({ rows, skus, units, skipped: skipped.count, ...sent });
}

async function importWithProgress(path: string, flags: Flags): Promise<Imported> {
  const { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn, dryRun } = flags;
  const bar = new ProgressBar(process.stderr);
  const report = flags.skipped === undefined ? null : new SkippedReport(flags.skipped, path);
  const labels = { reading: 'Reading', sending: dryRun ? 'Adding up' : 'Sending' };
  const options: ImportOptions = {
    ...flags,
    columns: { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn },
    settings: null,
    now: Date.now(),
    onProgress: (step, share) => bar.show(labels[step], share),
    onSkipped: report?.add,
  };
  try {
    if (dryRun) return await importFile(path, options, null);
    return await withConnection(async (connection) =>
      importFile(path, { ...options, settings: await publishedSettings(connection) }, connection),
    );
  } finally {
    bar.clear();
    report?.close();
  }
}
