import type { Columns } from './columns';
import { Header, names } from './header';
import { type CellByHeader, PARENT } from './platforms';
import { type Row, type Sheet, textOf } from './rows';
import { findRow } from './source';

/** Why a row is not stock, or false if it is. */
export type NotStock = (row: Row) => string | false;

/** Applies a platform's rules to the columns of one file. */
export async function notStockRule(sheet: Sheet, { platform, headers, line }: Columns): Promise<NotStock> {
  if (!platform) return () => false;
  const header = new Header({ line, cells: headers });
  const indexes = new Map<string, number | null>();
  const cellsOf =
    ({ cells }: Row): CellByHeader =>
    (list) => {
      if (!indexes.has(list)) indexes.set(list, header.indexOf(names(list)));
      const index = indexes.get(list) ?? null;
      return index === null ? null : textOf(cells[index]);
    };
  const { family, notStock } = platform;
  if (!family) return (row) => notStock?.(cellsOf(row)) ?? false;
  // A parent may stand anywhere in the file, so finding them all takes a pass of its own.
  const parents = new Set<string | null>();
  await findRow(sheet, (row) => {
    parents.add(cellsOf(row)(family.parent) || null);
    return false;
  });
  return (row) => parents.has(cellsOf(row)(family.id)) && PARENT;
}
