import type { Place } from '../../../domain/levels';
import { departureOf, inTransitChange, lostInTransit, movementOf, onHandChange } from '../../../domain/movements';
import type { Settings } from '../../../domain/settings';
import {
  type Figures,
  IN_TRANSIT,
  type Period,
  STOCK_COLUMNS,
  type StockColumn,
  type StockLine,
} from '../../../schemas/queries/reports';
import type { LedgerEntry } from '../../../schemas/topics/ledger-entry';
import type { Span, SpanReader } from '../span';
import { addCount, type Counts, firstDifference, firstDifferenceEver } from './opening-count';
import { reportedAt, reportedBound } from './period';

const COLUMN = new Map(STOCK_COLUMNS.map((name, index) => [name, index]));
const CLOSING = STOCK_COLUMNS.length - 1;
const ZEROS: Figures = STOCK_COLUMNS.map(() => 0);

export function noFigures(): Figures {
  return ZEROS.slice();
}

export function figure(figures: Figures, column: StockColumn): number {
  return figures[COLUMN.get(column) ?? 0] ?? 0;
}

/** One SKU's opening stock, movements and closing stock in each warehouse. */
export class SkuAccount {
  readonly lines: StockLine[] = [];
  private readonly counted: (Place & Readonly<{ counts: Counts }>)[] = [];

  constructor(
    private readonly sku: string,
    spans: readonly Span[],
    source: SpanReader,
    period: Period,
    private readonly warehouses: Settings['warehouses'],
  ) {
    let hasPast = false;
    // A span's summary opens the account, and those of its entries that are not in the past are taken out again.
    for (const span of spans) {
      const begins = reportedBound(span, 'min', period);
      if (begins >= period.to) continue;
      hasPast ||= begins < period.from;
      for (const { warehouse, onHand } of span.changes) this.post(warehouse, 'opening', onHand);
      this.post(IN_TRANSIT, 'opening', span.inTransit);
      if (reportedBound(span, 'max', period) < period.from) continue;
      for (const entry of source.entries(span, period.from)) {
        const at = reportedAt(entry, period);
        if (at < period.from) continue;
        this.post(entry.warehouse, 'opening', -onHandChange(entry));
        this.post(IN_TRANSIT, 'opening', -inTransitChange(entry));
        if (at < period.to) this.move(entry);
      }
    }
    for (const position of this.counted) {
      let first: number | undefined;
      for (const [at, quantity] of position.counts) {
        // A fall can only be of an opening count if it restates one of an earlier period.
        if (quantity > 0 || at < period.from)
          first ??= hasPast ? firstDifferenceEver(source, spans, position, period) : firstDifference(position.counts);
        const opens = at === first && (quantity > 0 || at < period.from);
        this.post(
          position.warehouse,
          opens ? 'openingCounts' : quantity > 0 ? 'countedOver' : 'countedShort',
          quantity,
        );
      }
    }
  }

  private move(entry: LedgerEntry): void {
    const { warehouse, quantity } = entry;
    const movement = movementOf(entry);
    if (movement === 'counted') addCount(this.countsOf(entry), entry.occurredAt, quantity);
    else if (movement === 'picked' && this.hidesPicks(warehouse)) this.post(warehouse, 'adjusted', quantity);
    else if (movement !== null) this.post(warehouse, movement, onHandChange(entry));
    if (movement === 'transferred') this.post(IN_TRANSIT, 'transferred', -quantity);
    if (movement !== null) return;
    this.post(IN_TRANSIT, 'lostInTransit', -lostInTransit(entry));
    const departure = departureOf(entry);
    if (departure === null) return;
    this.post(warehouse, departure, -quantity);
    this.post(warehouse, 'adjusted', quantity);
  }

  /** Such a warehouse's picks look like losses. They are set against its shipments, and what is left is shrinkage. */
  private hidesPicks(warehouse: string): boolean {
    const own = this.warehouses.get(warehouse);
    return own !== undefined && (own.reportsPicks || own.counts === 'net');
  }

  private countsOf({ warehouse, channel }: Place): Counts {
    for (const known of this.counted)
      if (known.warehouse === warehouse && known.channel === channel) return known.counts;
    const counts: Counts = new Map();
    this.counted.push({ warehouse, channel, counts });
    return counts;
  }

  private post(warehouse: string, column: StockColumn, quantity: number): void {
    if (quantity === 0) return;
    const figures = this.figuresOf(warehouse);
    const index = COLUMN.get(column) ?? 0;
    figures[index] = (figures[index] ?? 0) + quantity;
    figures[CLOSING] = (figures[CLOSING] ?? 0) + quantity;
  }

  private figuresOf(warehouse: string): Figures {
    for (const line of this.lines) if (line.warehouse === warehouse) return line.figures;
    const figures = noFigures();
    this.lines.push({ sku: this.sku, warehouse, figures });
    return figures;
  }
}
