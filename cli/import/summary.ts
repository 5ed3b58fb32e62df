import type { Comparison } from '../../client/import/compare';
import type { Imported, ImportOptions } from '../../client/import/import-file';
import { abridged, describeChanges, describeColumns, largestOf } from '../../client/import/import-view';
import { formatTime } from '../../runtime/wire/time';
import type { Notes } from '../../stock-files/notes';
import { quoted } from '../../stock-files/rows';
import { plural } from '../output';

/** What an import read and did, for people. */
export function summarise(
  imported: Imported,
  options: Pick<ImportOptions, 'countedAt' | 'complete'> & Readonly<{ dryRun?: boolean }>,
): string[] {
  const { sheet, columns, places, rows, skus, units, countedAt, review, snapshots } = imported;
  const named = places.map(({ warehouse, channel }) => quoted(warehouse) + (channel ? ` for ${quoted(channel)}` : ''));
  const whence = options.countedAt === undefined ? " (the file's modification time; --counted-at gives another)" : '';
  const scope = options.complete
    ? 'Complete: what the file leaves out of these warehouses counts as zero.'
    : 'Partial: what the file leaves out stays as it is (see --complete).';
  const totals = `${plural(rows, 'position')} of ${plural(skus, 'SKU')}, with ${plural(units, 'unit')}`;
  return [
    `Header: ${columns.line === 0 ? 'none' : `line ${columns.line}`}${sheet === null ? '' : ` of the sheet ${quoted(sheet)}`}`,
    ...(columns.platform ? [`Read as: ${columns.platform.name}`] : []),
    `Columns: ${describeColumns(columns)}`,
    `Warehouses: ${abridged(named)}`,
    `Counted at: ${formatTime(countedAt)}${whence}`,
    scope,
    ...listed('Skipped', imported.skipped, '; --skipped FILE lists them all'),
    ...(review ? describeComparison(review.comparison) : []),
    ...(snapshots.length === 0
      ? [options.dryRun ? `Dry run: would send ${totals}.` : `Read ${totals}.`]
      : [`Sent ${totals}, as ${abridged(snapshots.map(({ snapshotId }) => snapshotId))}.`]),
    ...(review && snapshots.length > 0 ? [`To take it back: stockline snapshots undo ${review.id} --reason WHY`] : []),
  ];
}

function describeComparison(comparison: Comparison | string): string[] {
  if (typeof comparison === 'string') return [`Not compared with the book: ${comparison}.`];
  const lines = describeChanges(comparison).map((line) => `  ${line}`);
  const examples = largestOf(comparison).map(
    ({ sku, warehouse, from, to }) => `  ${quoted(sku)} in ${quoted(warehouse)}: from ${from} to ${to}`,
  );
  if (lines.length === 0) return ['Against the book: no change.'];
  return ['Against the book:', ...lines, ...(examples.length > 0 ? ['Largest changes:', ...examples] : [])];
}

function listed(title: string, { count: rows, first }: Notes, hint: string): string[] {
  if (rows === 0) return [];
  const more = rows > first.length ? [`  and ${plural(rows - first.length, 'other')}${hint}`] : [];
  return [`${title}: ${plural(rows, 'row')}`, ...first.map(({ line, reason }) => `  line ${line}: ${reason}`), ...more];
}
