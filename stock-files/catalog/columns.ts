import { Header, names, type Ranks, type Role } from '../header';
import { SKU } from '../header-names';
import type { Row } from '../rows';
import { FULL_SCORE } from '../source';

/** The headers of each column but the SKU's. The first of each is the one that `skus list --csv` writes. */
const HEADERS = {
  name: [names('name, product name, item name, title, nazwa, nombre, Bezeichnung, 商品名称')],
  components: [names('components, parts, contents, bundle items')],
  sameAs: [names('same as, alias of, maps to, mapped to, master sku')],
  tracked: [names('tracked, track stock, track inventory')],
  backorderLimit: [names('backorder limit')],
  lowStock: [names('low stock, low stock amount, low stock threshold, reorder point, reorder level')],
  channels: [names('channels')],
  minUnits: [names('buffer min units, min units, buffer')],
  percent: [names('buffer percent')],
  syncCover: [names('buffer sync cover, sync cover')],
  lastUnitsChannel: [names('buffer last units channel, last units channel')],
  part: [names('part, part sku, component, component sku, child sku')],
} satisfies Record<string, Ranks>;
const PART_QUANTITY = [names('part quantity, part qty, component quantity, component qty'), names('quantity, qty')];
/** Beside a column of parts, the kit's own SKU may be called one of these. */
const KIT = names('kit, kit sku, bundle, bundle sku, parent sku');

type Field = keyof typeof HEADERS;
export type CatalogColumns = Readonly<{ sku: number; quantity?: number } & Partial<Record<Field, number>>>;
export type CatalogFlags = Readonly<Partial<Record<`${Field | 'sku' | 'quantity'}Column`, string>>>;

function skuRole(header: Header, flags: CatalogFlags): Role {
  const hasParts = header.candidates(roleOf('part', flags)).length > 0;
  return { name: 'sku', ranks: hasParts ? [KIT, ...SKU] : [...SKU, KIT], flag: flags.skuColumn };
}

function roleOf(field: Field, flags: CatalogFlags): Role {
  return { name: optionName(field), ranks: HEADERS[field], flag: flags[`${field}Column`] };
}

function optionName(field: string): string {
  return field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export function rateCatalogHeader(row: Row, flags: CatalogFlags): number {
  const header = new Header(row);
  if (header.candidates(skuRole(header, flags)).length === 0) return 0;
  const fields = Object.keys(HEADERS) as Field[];
  return fields.some((field) => header.candidates(roleOf(field, flags)).length > 0) ? FULL_SCORE : 1;
}

export function chooseCatalogColumns(header: Header, flags: CatalogFlags): CatalogColumns {
  header.requireLegible([...SKU, ...Object.values(HEADERS).flat()]);
  const columns: { -readonly [K in keyof CatalogColumns]: CatalogColumns[K] } = {
    sku: header.require(skuRole(header, flags)),
  };
  for (const field of Object.keys(HEADERS) as Field[]) {
    const index = header.take(roleOf(field, flags));
    if (index !== null) columns[field] = index;
  }
  // Taking 1 for a quantity whose column was missed would sell a six-pack for each single unit.
  if (columns.part !== undefined)
    columns.quantity = header.require({ name: 'quantity', ranks: PART_QUANTITY, flag: flags.quantityColumn });
  return columns;
}
