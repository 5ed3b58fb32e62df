import { publishedSettings } from '../../client/admin/settings';
import { namesDeployment, withConnection } from '../../client/connect';
import { totalChanges } from '../../client/import/compare';
import type { Imported } from '../../client/import/import-file';
import { type Deployment, type ImportRequest, importStock } from '../../client/import/import-stock';
import { StocklineError } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import { badFile } from '../../stock-files/rows';
import { print, printJson, safeText, warn } from '../output';
import { ProgressBar } from './progress-bar';
import { SkippedReport } from './skipped-report';
import { summarise } from './summary';

type Flags = ImportRequest & Readonly<{ json?: boolean; skipped?: string }>;

const LABELS = { reading: 'Reading', adding: 'Adding up', comparing: 'Comparing', sending: 'Sending' };

export async function runImport(path: string, flags: Flags): Promise<void> {
  const imported = await withDeployment(flags, (deployment) => importInto(deployment, path, flags));
  const objections = imported.review?.objections ?? [];
  const forecast = flags.dryRun ? objections.map((objection) => `It would be refused: ${objection}.`) : [];
  const summary = [...summarise(imported, flags), ...forecast].map(safeText).join('\n');
  await (flags.json ? warn(summary) : print(summary));
  if (objections.length > 0 && !flags.dryRun)
    throw badFile(`nothing of ${path} was sent:\n  ${objections.join('\n  ')}`);
  if (!flags.json) return;
  const { rows, skus, units, skipped, countedAt, review, snapshots } = imported;
  const sent = flags.dryRun ? {} : { countedAt: formatTime(countedAt), id: review?.id, snapshots };
  const changes = typeof review?.comparison === 'object' ? totalChanges(review.comparison) : undefined;
  return printJson({ rows, skus, units, skipped: skipped.count, ...sent, changes });
}

/** A dry run needs no deployment, but compares the file with one that it can reach. */
async function withDeployment<T>({ dryRun }: Flags, work: (deployment: Deployment | null) => Promise<T>): Promise<T> {
  if (dryRun && !namesDeployment()) return work(null);
  return withConnection(async (connection) => {
    const settings = await publishedSettings(connection).catch((error: unknown) => {
      if (!dryRun || !(error instanceof StocklineError)) throw error;
      warn(`Not compared with the book: ${error.message}`);
    });
    return work(settings ? { connection, settings } : null);
  });
}

export async function importInto(deployment: Deployment | null, path: string, flags: Flags): Promise<Imported> {
  const bar = new ProgressBar(process.stderr);
  const report = flags.skipped === undefined ? null : new SkippedReport(flags.skipped, path);
  try {
    return await importStock(deployment, path, {
      ...flags,
      onProgress: (step, share) => bar.show(LABELS[step], share),
      onSkipped: report?.add,
    });
  } finally {
    bar.clear();
    report?.close();
  }
}
