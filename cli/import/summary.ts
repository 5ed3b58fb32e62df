import { formatTime } from '../../runtime/wire/time';
import type { Columns } from '../../stock-files/columns';
import { columnName } from '../../stock-files/header';
import type { Notes } from '../../stock-files/notes';
import { quoted } from '../../stock-files/rows';
import { plural } from '../output';
import { type Comparison, totalChanges } from './compare';
import type { Imported, ImportOptions } from './import-file';

const MAX_LISTED_PLACES = 12;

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
    ...(review ? describeChanges(review.comparison) : []),
    ...(snapshots.length === 0
      ? [options.dryRun ? `Dry run: would send ${totals}.` : `Read ${totals}.`]
      : [`Sent ${totals}, as ${abridged(snapshots.map(({ snapshotId }) => snapshotId))}.`]),
    ...(review && snapshots.length > 0 ? [`To take it back: stockline snapshots undo ${review.id} --reason WHY`] : []),
  ];
}

function describeChanges(comparison: Comparison | string): string[] {
  if (typeof comparison === 'string') return [`Not compared with the book: ${comparison}.`];
  const { raised, lowered, emptied, omitted, opened, older, stale, unitsGained, unitsLost } = totalChanges(comparison);
  const kinds: [number, string][] = [
    [raised, `up, by ${plural(unitsGained, 'unit')}`],
    [lowered, `down, by ${plural(unitsLost, 'unit')}`],
    [emptied, 'down to zero'],
    [omitted, 'left out, and so counted as zero'],
    [opened, 'new to the book'],
    [older, 'counted since, and so unchanged'],
    [stale, 'moved since, where the count is discarded as stale (see the setting staleCounts)'],
  ];
  const lines = kinds.flatMap(([count, what]) => (count > 0 ? `  ${plural(count, 'position')} ${what}` : []));
  const examples = comparison.largest.map(({ sku, place, from, to }) => {
    return `  ${quoted(sku)} in ${quoted(comparison.places[place]?.warehouse ?? '')}: from ${from} to ${to}`;
  });
  if (lines.length === 0) return ['Against the book: no change.'];
  return ['Against the book:', ...lines, ...(examples.length > 0 ? ['Largest changes:', ...examples] : [])];
}

function describeColumns({ headers, sku, variantSku, quantities, warehouse, bins, channel }: Columns): string {
  const name = (index: number): string => columnName(headers, index);
  const either = (first: number | null, index: number): string =>
    first === null || first === index ? name(index) : `${name(first)} or else ${name(index)}`;
  const quantity = quantities.map(
    ({ index, correction, unavailable }) =>
      either(correction, index) + (unavailable === null ? '' : `, less ${name(unavailable)}`),
  );
  const others = Object.entries({ warehouse, channel }).flatMap(([role, index]) =>
    index === null ? [] : `${role} is ${name(index)}`,
  );
  const summed = bins.length === 0 ? [] : [`rows are summed over ${abridged(bins.map(name))}`];
  return [`SKU is ${either(variantSku, sku)}`, `quantity is ${abridged(quantity)}`, ...others, ...summed].join('; ');
}

function listed(title: string, { count: rows, first }: Notes, hint: string): string[] {
  if (rows === 0) return [];
  const more = rows > first.length ? [`  and ${plural(rows - first.length, 'other')}${hint}`] : [];
  return [`${title}: ${plural(rows, 'row')}`, ...first.map(({ line, reason }) => `  line ${line}: ${reason}`), ...more];
}

function abridged(items: readonly string[]): string {
  const rest = items.length - MAX_LISTED_PLACES;
  return items.slice(0, MAX_LISTED_PLACES).join(', ') + (rest > 0 ? ` and ${plural(rest, 'other')}` : '') || 'none';
}
