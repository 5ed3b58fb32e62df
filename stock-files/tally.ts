import { exactQuantity, toUnits } from '../runtime/codec/quantity';
import { openScratch } from '../runtime/store/scratch';
import { MAX_UNITS } from '../schemas/values';
import type { Notes } from './notes';
import { type DecimalMark, decimalSum, type Reading } from './quantity';
import { DisagreeingRows, type RepeatRule } from './repeats';
import { badFile, quoted } from './rows';

/** `scope` numbers a warehouse and channel. `quantity` is in units. A position with none was named, but not counted. */
export type Position = { readonly sku: string; readonly scope: number; quantity: number | null };

export type TallyRules = Readonly<{ mark: DecimalMark; repeats: RepeatRule | null; complete: boolean }>;

/** A row with no quantity has a null `bin` if it is unreadable, so that it sorts first in its position. */
type Stored = [sku: string, scope: number, bin: string | null, quantity: number | null, rest: number, line: number];

const ROWS_PER_INSERT = 100;
const FIELDS = 7;

/** Turns rows into positions. The rows of one may lie anywhere in the file, so SQLite sorts them on disk. */
export class Tally {
  rows = 0;
  private readonly db = openScratch(
    'CREATE TABLE rows (sku TEXT, scope INT, bin TEXT, point, comma, rest INT, line INT)',
  );
  private readonly insertMany = this.db.prepare(insert(ROWS_PER_INSERT));
  private waiting: (string | number | null)[] = [];
  /** Of the positions that have a row with no bin beside rows with one: a line where it is their sum, and whether any is not. */
  private readonly unbinned = { sumOnLine: 0, isStock: false };

  constructor(private readonly skipped: Notes) {}

  /** `rest` is a checksum of the row's columns of unknown meaning. */
  add(sku: string, scope: number, bin: string, { point, comma }: Reading, rest: number, line: number): void {
    // Most numbers read the same either way, and are stored once.
    this.waiting.push(sku, scope, bin, point, comma === point ? null : comma, rest, line);
    this.added();
  }

  /** A row that names a position, and adds nothing to it. */
  addPresent(sku: string, scope: number, line: number): void {
    this.waiting.push(sku, scope, '', null, null, 0, line);
    this.added();
  }

  /** A row that holds an unknown number of units, so that its whole position is left as it is. */
  addUnreadable(sku: string, scope: number, line: number): void {
    this.waiting.push(sku, scope, null, null, null, 0, line);
    this.added();
  }

  /** Each position once, in the order of SKUs. Only a complete snapshot needs those that have no quantity. */
  *positions(rules: TallyRules): Generator<Position> {
    if (this.waiting.length > 0) this.db.prepare(insert(this.waiting.length / FIELDS)).run(this.waiting.splice(0));
    const quantity = rules.mark === 'point' ? 'point' : 'coalesce(comma, point)';
    const sorted = this.db.prepare<[], Stored>(
      `SELECT sku, scope, bin, ${quantity} AS quantity, rest, line FROM rows ORDER BY sku, scope, bin, quantity, line`,
    );
    let sum: PositionSum | null = null;
    for (const row of sorted.raw().iterate()) {
      if (sum?.first[0] !== row[0] || sum.first[1] !== row[1]) {
        const position = this.positionOf(sum, rules);
        if (position) yield position;
        sum = new PositionSum(row, rules.repeats, this.skipped);
      }
      sum.add(row);
    }
    const last = this.positionOf(sum, rules);
    if (last) yield last;
    if (rules.repeats === 'sum' || this.unbinned.isStock || this.unbinned.sumOnLine === 0) return;
    throw badFile(
      `rows with no bin or lot, such as line ${this.unbinned.sumOnLine}, look like the totals of the others; ` +
        'remove them, or add --repeats sum if they are stock',
    );
  }

  close(): void {
    this.db.close();
  }

  private added(): void {
    this.rows++;
    if (this.waiting.length < ROWS_PER_INSERT * FIELDS) return;
    this.insertMany.run(this.waiting);
    this.waiting = [];
  }

  private positionOf(sum: PositionSum | null, { complete }: TallyRules): Position | null {
    if (sum === null) return null;
    const { units, bins, unbinned } = sum;
    const [sku, scope, , , , line] = sum.first;
    if (bins === 0) return complete ? { sku, scope, quantity: null } : null;
    if (Math.abs(units) > MAX_UNITS) throw badFile(`the bins of ${quoted(sku)} add up to more than ${MAX_UNITS} units`);
    if (bins > 1 && unbinned?.units) {
      if (Math.abs(units - 2 * unbinned.units) < 1e-6) this.unbinned.sumOnLine ||= unbinned.line;
      else this.unbinned.isStock = true;
    }
    const total = decimalSum(units);
    const quantity = exactQuantity(total);
    if (quantity !== null) return { sku, scope, quantity: toUnits(quantity) };
    this.skipped.add(line, `${quoted(sku)} is left as it is, since ${total} has more than three decimals`);
    return complete ? { sku, scope, quantity: null } : null;
  }
}

/** Adds up the rows of one position, which come in the order of their bins and then of their quantities. */
class PositionSum {
  units = 0;
  bins = 0;
  unbinned: Readonly<{ units: number; line: number }> | null = null;
  private counted: Stored | null = null;

  constructor(
    readonly first: Stored,
    private readonly repeats: RepeatRule | null,
    private readonly skipped: Notes,
  ) {}

  add(row: Stored): void {
    const [sku, , bin, units, rest, line] = row;
    if (units === null) return;
    if (this.first[2] === null) {
      this.skipped.add(line, `${quoted(sku)} is left as it is, since its quantity on line ${this.first[5]} is unknown`);
    } else if (bin !== this.counted?.[2] || this.repeats === 'sum') {
      this.counted = row;
      this.units += units;
      this.bins++;
      if (bin === '') this.unbinned = { units, line };
    } else {
      const [, , , countedUnits, countedRest, countedLine] = this.counted;
      const agrees = units === countedUnits && (rest === countedRest || units === 0);
      if (!agrees && this.repeats === null) throw new DisagreeingRows(sku, [countedLine, line]);
      this.skipped.add(line, `${quoted(sku)} is also on line ${countedLine}, and counts once, at its lowest`);
    }
  }
}

function insert(rows: number): string {
  return `INSERT INTO rows VALUES ${Array(rows).fill('(?, ?, ?, ?, ?, ?, ?)').join()}`;
}
