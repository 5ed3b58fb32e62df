import { openScratch } from '../runtime/store/scratch';
import { MAX_UNITS } from '../schemas/values';
import type { Notes } from './notes';
import type { DecimalMark, Reading } from './quantity';
import { badFile, quoted } from './rows';

/** `scope` numbers a warehouse and channel. A position with no quantity was named, but not counted. */
export type Position = { readonly sku: string; readonly scope: number; quantity: number | null };

type Stored = [sku: string, scope: number, bin: string, quantity: number | null, line: number];

const ROWS_PER_INSERT = 100;
const FIELDS = 6;

/** Turns rows into positions. The rows of one may lie anywhere in the file, so SQLite sorts them on disk. */
export class Tally {
  rows = 0;
  hasCounts = false;
  private readonly db = openScratch('CREATE TABLE rows (sku TEXT, scope INT, bin TEXT, point, comma, line INT)');
  private readonly insertMany = this.db.prepare(insert(ROWS_PER_INSERT));
  private waiting: (string | number | null)[] = [];

  add(sku: string, scope: number, bin: string, reading: Reading | null, line: number): void {
    // Most numbers read the same either way, and are stored once.
    const comma = reading?.comma === reading?.point ? null : (reading?.comma ?? null);
    this.waiting.push(sku, scope, bin, reading?.point ?? null, comma, line);
    this.rows++;
    this.hasCounts ||= reading !== null;
    if (this.waiting.length < ROWS_PER_INSERT * FIELDS) return;
    this.insertMany.run(this.waiting);
    this.waiting = [];
  }

  /** Each position once, in the order of SKUs: the sum of its bins, each at its lowest figure. */
  *positions(mark: DecimalMark, skipped: Notes, rounded: Notes): Generator<Position> {
    if (this.waiting.length > 0) this.db.prepare(insert(this.waiting.length / FIELDS)).run(this.waiting.splice(0));
    const quantity = mark === 'point' ? 'point' : 'coalesce(comma, point)';
    const sorted = this.db.prepare<[], Stored>(
      `SELECT sku, scope, bin, ${quantity} AS quantity, line FROM rows ORDER BY sku, scope, bin, quantity, line`,
    );
    let position: Position | null = null;
    let countedBin: string | null = null;
    let countedLine = 0;
    for (const [sku, scope, bin, quantity, line] of sorted.raw().iterate()) {
      if (position === null || sku !== position.sku || scope !== position.scope) {
        if (position) yield checked(position);
        position = { sku, scope, quantity: null };
        countedBin = null;
      }
      if (quantity === null) continue;
      if (bin === countedBin) {
        skipped.add(line, `${quoted(sku)} is also on line ${countedLine}, and counts once, at its lowest`);
        continue;
      }
      countedBin = bin;
      countedLine = line;
      const whole = Math.floor(quantity);
      if (whole !== quantity) rounded.add(line, `${quantity} was rounded down to ${whole}`);
      position.quantity = (position.quantity ?? 0) + whole;
    }
    if (position) yield checked(position);
  }

  close(): void {
    this.db.close();
  }
}

function insert(rows: number): string {
  return `INSERT INTO rows VALUES ${Array(rows).fill('(?, ?, ?, ?, ?, ?)').join()}`;
}

function checked(position: Position): Position {
  if (Math.abs(position.quantity ?? 0) <= MAX_UNITS) return position;
  throw badFile(`the bins of ${quoted(position.sku)} add up to more than ${MAX_UNITS} units`);
}
