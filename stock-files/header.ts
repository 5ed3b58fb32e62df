import { badFile, isGarbled, quoted, type Row, textOf, wrongEncoding } from './rows';

/** Drops case, accents, spaces and punctuation. A question mark stays: "In stock?" is no quantity. */
export function plain(header: string): string {
  return header
    .normalize('NFKD')
    .toLowerCase()
    .replace(/ł/g, 'l')
    .replace(/ß/g, 'ss')
    .replace(/[^\p{L}\p{N}?]/gu, '');
}

/** The plain forms of headers, from lists with commas between them. */
export function names(...lists: string[]): ReadonlySet<string> {
  return new Set(lists.flatMap((list) => list.split(',').map(plain)));
}

/** Names in ranks. A column of a later rank is used only if the file has none of an earlier one. */
export type Ranks = readonly ReadonlySet<string>[];

/** What a column is wanted for. `flag` is the value of `--<name>-column`, where "" says that there is none. */
export type Role = Readonly<{ name: string; ranks: Ranks; flag?: string | undefined }>;

const MAX_LISTED_COLUMNS = 80;

export function isLetter(flag: string | undefined): boolean {
  return /^[A-Z]{1,2}$/.test(flag ?? '');
}

/** A column's letter in a spreadsheet, from its index. */
function letterOf(index: number): string {
  return (index < 26 ? '' : letterOf(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** A column as a message names it: by its header, with its letter where the header does not tell it apart. */
export function columnName(headers: readonly string[], index: number): string {
  const text = headers[index] ?? '';
  if (text === '') return letterOf(index);
  return headers.indexOf(text) === headers.lastIndexOf(text) ? quoted(text) : `${quoted(text)} (${letterOf(index)})`;
}

export function columnNames(headers: readonly string[], indexes: readonly number[]): string {
  const listed = indexes.slice(0, MAX_LISTED_COLUMNS).map((index) => columnName(headers, index));
  return listed.join(', ') + (indexes.length > listed.length ? ', …' : '');
}

/** Finds columns in a header row, for any kind of file. A column serves one role. */
export class Header {
  readonly texts: readonly string[];
  readonly names: readonly string[];
  private readonly taken = new Set<number>();

  /** The columns that `flags` name are kept for the roles that name them. */
  constructor(
    readonly row: Row,
    flags: readonly (string | undefined)[] = [],
  ) {
    this.texts = Array.from(row.cells, textOf);
    this.names = this.texts.map((text) => plain(text.slice(0, 200)));
    for (const index of flags.flatMap((flag) => (flag ? this.namedBy(flag) : []))) this.taken.add(index);
  }

  /** The first column with one of these names. */
  indexOf(wanted: ReadonlySet<string>): number | null {
    return this.where((name) => wanted.has(name))[0] ?? null;
  }

  where(wanted: (name: string, index: number) => boolean): number[] {
    return this.names.flatMap((name, index) => (wanted(name, index) ? [index] : []));
  }

  candidates({ ranks, flag }: Role): number[] {
    if (flag !== undefined) return flag === '' ? [] : this.namedBy(flag);
    for (const rank of ranks) {
      const found = this.where((name, index) => rank.has(name) && !this.taken.has(index));
      if (found.length > 0) return found;
    }
    return [];
  }

  take(role: Role): number | null {
    const found = this.candidates(role);
    const [index = null] = found;
    if (found.length > 1)
      throw this.refusal(role, `${columnNames(this.texts, found)} could each be the ${role.name} column`);
    if (index !== null) this.taken.add(index);
    else if (role.flag) throw this.refusal(role, `there is no column ${quoted(role.flag)}`);
    return index;
  }

  require(role: Role): number {
    const index = this.take(role);
    if (index === null) throw this.refusal(role, `no header says which is the ${role.name} column`);
    return index;
  }

  /** Refuses a header that has lost letters to the wrong encoding, if it may be one of these names. */
  requireLegible(ranks: Ranks): void {
    for (const text of this.texts.filter(isGarbled)) {
      const legible = text.slice(0, 200).split(/[^ -~]+/, 8);
      const pattern = new RegExp(`^${legible.map((part) => plain(part).replaceAll('?', '')).join('.{0,4}')}$`);
      if (ranks.some((rank) => [...rank].some((name) => pattern.test(name))))
        throw wrongEncoding(`the header ${quoted(text)} cannot be read`);
    }
  }

  /** A flag gives a header as it is written, a column's letter, or a header loosely, in that order. */
  private namedBy(flag: string): number[] {
    const ways = [
      this.where((_, index) => this.texts[index] === flag.trim()),
      this.where((_, index) => isLetter(flag) && letterOf(index) === flag),
      this.where((name) => name !== '' && name === plain(flag)),
    ];
    return ways.find((found) => found.length > 0) ?? [];
  }

  private refusal({ name }: Role, problem: string): Error {
    const all = columnNames(
      this.texts,
      this.where((_, index) => this.texts[index] !== ''),
    );
    const encoding = this.texts.some(isGarbled) ? ', or name the encoding with --encoding' : '';
    return badFile(
      `${problem}; give its header or letter with --${name}-column${encoding}. Line ${this.row.line} has the columns ${all}`,
    );
  }
}
