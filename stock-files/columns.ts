import { Header, isLetter, names, plain, type Ranks, type Role } from './header';
import { BIN, CHANNEL, DESCRIPTION, LOT, QUANTITY, SKU, WAREHOUSE } from './header-names';
import { PLATFORMS, type Platform } from './platforms';
import { QuantityReader } from './quantity';
import type { Row } from './rows';
import { FULL_SCORE } from './source';

export type ColumnFlags = Readonly<
  Partial<Record<'skuColumn' | 'warehouseColumn' | 'binColumn' | 'channelColumn', string>> & {
    quantityColumn?: readonly string[];
  }
>;

export type QuantityColumn = Readonly<{
  index: number;
  /** A column that is used in its place wherever it is filled in. */
  correction: number | null;
  /** A column that is subtracted from it. */
  unavailable: number | null;
  /** Set where the column itself stands for a warehouse. */
  warehouse: string | null;
}>;

/** Which columns hold what, counted from 0. */
export type Columns = Readonly<{
  /** The header's line, or 0 if the file has none. */
  line: number;
  headers: readonly string[];
  platform: Platform | null;
  sku: number;
  variantSku: number | null;
  quantities: readonly QuantityColumn[];
  warehouse: number | null;
  channel: number | null;
  /** Bins, lots and the like. Rows that differ in one of them hold different units, and are summed. */
  bins: readonly number[];
  /** Columns of unknown meaning. Rows that differ in one of them may or may not hold the same units. */
  unknown: readonly number[];
}>;

const KNOWN = PLATFORMS.map((platform) => ({ platform, knownBy: platform.knownBy.map((list) => names(list)) }));

/** How much a row looks like the header. Of rows that name the same, the wider one is likelier. */
export function rateHeader(row: Row, flags: ColumnFlags): number {
  const header = new Header(row);
  const platform = platformOf(header);
  // Every row has a column B, so a letter says nothing about which row is the header.
  const has = (role: Role): boolean => !isLetter(role.flag) && header.candidates(role).length > 0;
  const [flag] = flags.quantityColumn ?? [];
  const sku = has(skuRole(platform, flags));
  const quantity = has(quantityRole(platform, flag)) || (!flag && warehouseColumns(header, platform).size > 0);
  if (sku && quantity) return FULL_SCORE;
  return Number(sku || quantity) + 1 - 1 / (1 + header.names.filter(Boolean).length);
}

/** `warehouse` is the one that a flag gives for rows that name none. */
export function chooseColumns(row: Row, flags: ColumnFlags, warehouse: string | undefined): Columns {
  const header = new Header(isHeaderless(row, flags) ? { line: 0, cells: Array.from(row.cells, () => '') } : row, [
    ...Object.values(flags).flat(),
  ]);
  const platform = platformOf(header);
  const unflagged = flags.warehouseColumn === undefined ? WAREHOUSE : [];
  header.requireLegible([...(flags.skuColumn ? [] : SKU), ...(flags.quantityColumn ? [] : QUANTITY), ...unflagged]);
  const sku = header.require(skuRole(platform, flags));
  const ranks = platform?.warehouse === null ? [] : before(platform?.warehouse, WAREHOUSE);
  const warehouseRole = { name: 'warehouse', ranks, flag: flags.warehouseColumn };
  const quantities = flags.quantityColumn
    ? flaggedQuantities(header, platform, flags.quantityColumn, !warehouse && !header.candidates(warehouseRole).length)
    : usualQuantities(header, platform, warehouse);
  const perWarehouse = quantities.some((column) => column.warehouse !== null);
  const places = {
    warehouse: perWarehouse ? null : header.take(warehouseRole),
    channel: perWarehouse ? null : header.take({ name: 'channel', ranks: CHANNEL, flag: flags.channelColumn }),
  };
  const bins = chooseBins(header, flags.binColumn);
  const used = new Set([sku, ...quantities.map(({ index }) => index), ...Object.values(places), ...bins]);
  return {
    line: header.row.line,
    headers: header.texts,
    platform,
    sku,
    variantSku: flags.skuColumn ? null : find(header, platform?.variantSku),
    quantities,
    ...places,
    bins,
    unknown: header.where((name, index) => !used.has(index) && !DESCRIPTION.test(name)),
  };
}

/** With both columns named by letter, a number where the quantity's header would be shows that there is none. */
function isHeaderless(row: Row, { skuColumn, quantityColumn: [flag] = [] }: ColumnFlags): boolean {
  if (!isLetter(skuColumn) || !isLetter(flag)) return false;
  const header = new Header(row);
  const text = header.texts[header.require(quantityRole(null, flag))];
  return !text || new QuantityReader(undefined).read(text, row.line) !== null;
}

function platformOf(header: Header): Platform | null {
  return KNOWN.find(({ knownBy }) => knownBy.every((oneOf) => header.indexOf(oneOf) !== null))?.platform ?? null;
}

function skuRole(platform: Platform | null, flags: ColumnFlags): Role {
  return { name: 'sku', ranks: before(platform?.sku, SKU), flag: flags.skuColumn };
}

function quantityRole(platform: Platform | null, flag?: string): Role {
  return { name: 'quantity', ranks: before(platform?.quantity, QUANTITY), flag };
}

function before(list: string | undefined, ranks: Ranks): Ranks {
  return list === undefined ? ranks : [names(list), ...ranks];
}

function find(header: Header, list: string | undefined): number | null {
  return list === undefined ? null : header.indexOf(names(list));
}

/** The quantity columns of an export that has one for each warehouse, and the names of their warehouses. */
function warehouseColumns(header: Header, platform: Platform | null): Map<number, string> {
  return new Map(
    header.texts.flatMap((text, index) => {
      const name = platform?.columnPerWarehouse?.exec(text)?.[1];
      return name === undefined ? [] : [[index, name]];
    }),
  );
}

function usualQuantities(header: Header, platform: Platform | null, flagged: string | undefined): QuantityColumn[] {
  const column = (index: number, warehouse: string | null): QuantityColumn => {
    const corrected = platform?.correction?.(header.texts[index] ?? '');
    const correction = corrected === undefined ? null : header.indexOf(new Set([plain(corrected)]));
    return { index, correction, unavailable: find(header, platform?.unavailable), warehouse };
  };
  const perWarehouse = [...warehouseColumns(header, platform)];
  if (perWarehouse.length === 0) return [column(header.require(quantityRole(platform)), platform?.heldAt ?? null)];
  return perWarehouse.map(([index, name]) => column(index, perWarehouse.length === 1 ? (flagged ?? name) : name));
}

/** Several columns are a warehouse each if nothing else names one, and are summed otherwise. */
function flaggedQuantities(
  header: Header,
  platform: Platform | null,
  flags: readonly string[],
  namesNoWarehouse: boolean,
): QuantityColumn[] {
  const indexes = new Set(flags.map((flag) => header.require(quantityRole(null, flag))));
  const known = warehouseColumns(header, platform);
  return [...indexes].map((index) => {
    const name = known.get(index) ?? header.texts[index] ?? '';
    return {
      index,
      correction: null,
      unavailable: null,
      warehouse: indexes.size > 1 && namesNoWarehouse ? name : null,
    };
  });
}

function chooseBins(header: Header, flag: string | undefined): number[] {
  if (flag === '') return [];
  const flagged = flag === undefined ? [] : [header.require({ name: 'bin', ranks: [], flag })];
  return [...flagged, ...[BIN, LOT].flatMap((rank) => header.candidates({ name: 'bin', ranks: [rank] }))];
}
