import { plural } from '../../domain/plural';
import { formatTime } from '../../runtime/wire/time';
import type { ImportView } from '../../schemas/queries/import-views';
import type { Columns } from '../../stock-files/columns';
import { columnName } from '../../stock-files/header';
import { type Comparison, totalChanges } from './compare';
import type { Imported } from './import-file';

const MAX_LISTED_PLACES = 12;

/** What the API says of a file that has been reviewed. */
export function viewOf({
  review,
  countedAt,
  sheet,
  columns,
  places,
  rows,
  skus,
  units,
  skipped,
}: Imported): ImportView {
  if (!review) throw new TypeError('the file was not reviewed');
  const { id, comparison, objections } = review;
  const against =
    typeof comparison === 'string'
      ? { notCompared: comparison, changes: [], largest: [] }
      : { notCompared: null, changes: describeChanges(comparison), largest: largestOf(comparison) };
  return {
    id,
    countedAt: formatTime(countedAt),
    sheet,
    readAs: columns.platform?.name ?? null,
    columns: describeColumns(columns),
    places,
    rows,
    skus,
    units,
    skipped: skipped.count,
    firstSkipped: skipped.first,
    ...against,
    objections,
  };
}

export function describeChanges(comparison: Comparison): string[] {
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
  return kinds.flatMap(([count, what]) => (count > 0 ? `${plural(count, 'position')} ${what}` : []));
}

export function largestOf({ largest, places }: Comparison): ImportView['largest'] {
  return largest.map(({ sku, place, from, to }) => ({ sku, warehouse: places[place]?.warehouse ?? '', from, to }));
}

export function describeColumns({ headers, sku, variantSku, quantities, warehouse, bins, channel }: Columns): string {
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

export function abridged(items: readonly string[]): string {
  const rest = items.length - MAX_LISTED_PLACES;
  return items.slice(0, MAX_LISTED_PLACES).join(', ') + (rest > 0 ? ` and ${plural(rest, 'other')}` : '') || 'none';
}
