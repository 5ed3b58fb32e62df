import { BIN, CHANNEL, PIECES, plain, QUANTITY, type Ranks, SKU, WAREHOUSE } from './header-names';
import { badFile, quoted, type Row, textOf } from './rows';

export type ColumnFlags = Readonly<
  Partial<Record<'skuColumn' | 'quantityColumn' | 'warehouseColumn' | 'binColumn' | 'channelColumn', string>>
>;

export type QuantityColumn = Readonly<{
  index: number;
  /** A column that is used in its place wherever it is filled in. */
  correction: number | null;
  /** Set where the column itself stands for a warehouse. */
  warehouse: string | null;
}>;

/** Which columns hold what, counted from 0. */
export type Columns = Readonly<{
  line: number;
  headers: readonly string[];
  sku: number;
  quantities: readonly QuantityColumn[];
  warehouse: number | null;
  bin: number | null;
  channel: number | null;
}>;

const FBA_WAREHOUSE = 'amazon-fba';
const MAX_LISTED_COLUMNS = 80;
/** The mark of a row that names both a SKU and a quantity. */
export const HEADER_MARK = 3;

/** How much a row looks like the header. Of rows that name the same, the wider one is likelier. */
export function rateHeader(row: Row, flags: ColumnFlags): number {
  const header = new Header(row, flags);
  const quantity = header.candidates('quantity', QUANTITY).length + platformQuantities(header.names).length > 0;
  const sku = header.candidates('sku', SKU).length > 0;
  if (sku && quantity) return HEADER_MARK;
  return Number(sku || quantity) + 1 - 1 / (1 + header.names.filter(Boolean).length);
}

export function chooseColumns(row: Row, flags: ColumnFlags): Columns {
  const header = new Header(row, flags);
  const sku = header.require('sku', SKU);
  const quantities = chooseQuantities(header, flags);
  const perWarehouse = quantities.some(({ warehouse }) => warehouse !== null);
  return {
    line: row.line,
    headers: header.texts,
    sku,
    quantities,
    warehouse: perWarehouse ? null : header.claim('warehouse', WAREHOUSE),
    bin: perWarehouse ? null : header.claim('bin', BIN),
    channel: perWarehouse ? null : header.claim('channel', CHANNEL),
  };
}

function chooseQuantities(header: Header, flags: ColumnFlags): QuantityColumn[] {
  const { names, texts } = header;
  const special = flags.quantityColumn === undefined ? platformQuantities(names) : [];
  if (special.length > 0) {
    return special.map((index) => {
      const ofAmazon = names[index] === 'afnfulfillablequantity' ? FBA_WAREHOUSE : null;
      return { index, correction: null, warehouse: names.includes('coo') ? (texts[index] ?? null) : ofAmazon };
    });
  }
  const index = header.require('quantity', QUANTITY);
  const corrected = flags.quantityColumn === undefined && names.includes('onhandnew');
  return [{ index, correction: corrected ? names.indexOf('onhandnew') : null, warehouse: null }];
}

/** The quantity columns of the exports that have one for each warehouse. */
function platformQuantities(names: readonly string[]): number[] {
  const where = (wanted: (name: string, index: number) => boolean): number[] =>
    names.flatMap((name, index) => (wanted(name, index) ? [index] : []));
  // In Shopify's export of one figure for each location, every column that is not Shopify's own is a location.
  if (['handle', 'hscode', 'coo'].every((name) => names.includes(name)) && !names.includes('location')) {
    if (names.some((name) => QUANTITY[0]?.has(name))) return [];
    return where((name) => !/^(|handle|title|option\d(name|value)|sku|hscode|coo|variant.+)$/.test(name));
  }
  return where((name) => /^[am]fnfulfillablequantity$/.test(name));
}

type Role = 'sku' | 'quantity' | 'warehouse' | 'bin' | 'channel';

class Header {
  readonly texts: string[];
  readonly names: string[];
  private readonly claimed = new Set<number>();

  constructor(
    private readonly row: Row,
    private readonly flags: ColumnFlags,
  ) {
    this.texts = Array.from(row.cells, textOf);
    this.names = this.texts.map((text) => plain(text.slice(0, 200)));
  }

  candidates(role: Role, ranks: Ranks): number[] {
    const indexes = [...this.names.keys()];
    const flag = this.flags[`${role}Column`];
    if (flag !== undefined) {
      const exact = indexes.filter((index) => this.texts[index] === flag.trim());
      return exact.length > 0 ? exact : indexes.filter((index) => this.names[index] === (plain(flag) || null));
    }
    const named = new Set(Object.values(this.flags).flatMap((header) => (header ? plain(header) : [])));
    for (const rank of ranks) {
      const found = indexes.filter((index) => {
        const name = this.names[index] ?? '';
        if (this.claimed.has(index) || named.has(name)) return false;
        return rank.has(name) || (role === 'quantity' && rank.has(name.replace(PIECES, '')));
      });
      if (found.length > 0) return found;
    }
    return [];
  }

  claim(role: Role, ranks: Ranks): number | null {
    const flag = this.flags[`${role}Column`];
    // An empty flag says that the file has no such column, whatever its headers suggest.
    if (flag === '') return null;
    const found = this.candidates(role, ranks);
    const [index = null] = found;
    if (found.length > 1) throw this.refusal(role, `${this.list(found)} could each be the ${role} column`);
    if (index !== null) this.claimed.add(index);
    else if (flag !== undefined) throw this.refusal(role, `there is no column ${quoted(flag)}`);
    return index;
  }

  require(role: Role, ranks: Ranks): number {
    const index = this.claim(role, ranks);
    if (index === null) throw this.refusal(role, `no header says which is the ${role} column`);
    return index;
  }

  private refusal(role: Role, problem: string): Error {
    const all = this.list([...this.texts.keys()].filter((index) => this.texts[index] !== ''));
    return badFile(`${problem}; name it with --${role}-column. Line ${this.row.line} has the columns ${all}`);
  }

  private list(indexes: readonly number[]): string {
    const listed = indexes.slice(0, MAX_LISTED_COLUMNS).map((index) => quoted(this.texts[index] ?? ''));
    return listed.join(', ') + (indexes.length > listed.length ? ', …' : '');
  }
}
