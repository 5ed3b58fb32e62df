import { publishedSettings } from '../../client/admin/settings';
import { namesDeployment, withConnection } from '../../client/connect';
import type { Settings } from '../../domain/settings';
import { StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatTime } from '../../runtime/wire/time';
import type { ColumnFlags } from '../../stock-files/columns';
import { DEFAULT_WAREHOUSE } from '../../stock-files/row-reader';
import { badFile } from '../../stock-files/rows';
import { print, printJson, safeText, warn } from '../output';
import { totalChanges } from './compare';
import { type Imported, type ImportOptions, importFile } from './import-file';
import { ProgressBar } from './progress-bar';
import { review } from './review';
import { SkippedReport } from './skipped-report';
import { summarise } from './summary';

type Flags = ColumnFlags &
  Omit<ImportOptions, 'columns' | 'settings' | 'now'> &
  Readonly<{ dryRun?: boolean; yes?: boolean; json?: boolean; skipped?: string }>;
type Deployment = Readonly<{ connection: Connection; settings: Settings }>;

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
  const { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn } = flags;
  const bar = new ProgressBar(process.stderr);
  const report = flags.skipped === undefined ? null : new SkippedReport(flags.skipped, path);
  const options: ImportOptions = {
    ...flags,
    columns: { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn },
    settings: deployment?.settings ?? null,
    now: deployment?.connection.clock.now() ?? Date.now(),
    onProgress: (step, share) => bar.show(LABELS[step], share),
    onSkipped: report?.add,
    review: deployment
      ? (draft, chunks, { columns }) => {
          const defaultWarehouse =
            flags.warehouse === undefined && columns.warehouse === null ? DEFAULT_WAREHOUSE : null;
          return review(deployment.connection, draft, chunks, {
            ...flags,
            settings: deployment.settings,
            defaultWarehouse,
          });
        }
      : undefined,
  };
  try {
    return await importFile(path, options, flags.dryRun ? null : (deployment?.connection ?? null));
  } finally {
    bar.clear();
    report?.close();
  }
}
