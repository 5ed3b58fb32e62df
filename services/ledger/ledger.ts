import type { Context } from '../../domain/service';
import { toUnits } from '../../runtime/codec/quantity';
import { time } from '../../runtime/codec/shape';
import { type Rows, table } from '../../runtime/table';
import { skusBulk, skusLive } from '../../schemas/messages/skus';
import { type LedgerEntry, ledgerChanges } from '../../schemas/topics/ledger-entry';
import { raiseLevelAlerts } from './availability/level-alerts';
import { Publisher } from './availability/publisher';
import { SALES_REVIEW_MS, withoutSale, withSale } from './availability/sales-rate';
import { SnapshotMembership } from './complete-snapshots/membership';
import { DriftWatch } from './counts/drift';
import { MovementMemory } from './counts/movement-memory';
import { Evidence } from './feeds/mismatch';
import { asNoted, isOnlyNoted } from './kits/noted-stock';
import { tellSubscribers } from './kits/subscribers';
import { Subscriptions } from './kits/subscriptions';
import { BACKFILL_KEY, backfillTable } from './reservations/reservation-list';
import type { Position } from './stock/position';
import { emptySku, isCatalogued, type Sku, type SkuRow, skuTable } from './stock/sku';
import { readTotals, TOTALS_KEY, type Totals, totalsTable } from './stock/totals';

/** Why something is booked, and when it happened. */
export type Cause = Readonly<Pick<LedgerEntry, 'cause' | 'reference' | 'reason' | 'occurredAt'>>;

/** The SKUs that have a sales rate, each with the time of its next review. Only their buffers depend on latency. */
export const sellingTable = table('selling', time, { dueAt: (reviewAt) => reviewAt });

/** One partition of the ledger. A batch opens SKUs and books on them, and `finish` publishes and stores each one once. */
export class Ledger {
  readonly totals: Totals;
  readonly memory: MovementMemory;
  readonly drift: DriftWatch;
  readonly membership: SnapshotMembership;
  readonly publisher: Publisher;
  readonly evidence: Evidence;
  readonly subscriptions: Subscriptions;
  /** The SKUs whose stock has changed under their reservations. main.ts empties it after each message. */
  readonly changedStock: Sku[] = [];
  /** The SKUs whose reserved units have followed the goods in this batch. Their orders are told at its end. */
  readonly movedReservations = new Set<string>();
  /** Whether all open reservations are listed by SKU. */
  listsReservations: boolean;
  /** The SKUs on deliveries whose counts have changed. main.ts empties this too. */
  readonly recounted = new Set<Sku>();
  private readonly rows: Rows<SkuRow>;
  /** Made for each batch. A map that is cleared and used again keeps old rows from the garbage collector. */
  private opened: Map<string, Sku> | null = null;

  constructor(readonly context: Context) {
    this.rows = context.rows(skuTable);
    this.listsReservations = context.rows(backfillTable).get(BACKFILL_KEY) !== undefined;
    this.totals = readTotals(context.rows(totalsTable));
    this.memory = new MovementMemory(context);
    this.drift = new DriftWatch(context, this.totals);
    this.membership = new SnapshotMembership(context, this.totals);
    this.evidence = new Evidence(context);
    this.subscriptions = new Subscriptions(context, (name) => this.review(name));
    this.publisher = new Publisher(context, this.totals);
  }

  /** For reading only. */
  peek(name: string): SkuRow | undefined {
    return this.opened?.get(name)?.row ?? this.rows.get(name);
  }

  /** Opens a SKU to change it. One that the catalogue has not named is asked for on the given inbox. */
  open(name: string, priority: SkuRow['asked'] = 'live'): Sku {
    const sku = this.review(name);
    const { row } = sku;
    sku.changed = true;
    sku.live ||= priority === 'live';
    if (!isCatalogued(row) && priority !== 'never' && row.asked !== priority && row.asked !== 'live') {
      row.asked = priority;
      if (priority === 'live') this.context.send(skusLive, name, { type: 'wantedLive', sku: name });
      else this.context.send(skusBulk, name, { type: 'wantedInBulk', sku: name });
    }
    return sku;
  }

  /** Has a SKU's availability worked out again. Its row is stored only if that changes. */
  review(name: string): Sku {
    const { loggedAt } = this.context;
    this.opened ??= new Map();
    let sku = this.opened.get(name);
    if (!sku) {
      const row = this.rows.get(name);
      if (!row) this.totals.skus++;
      sku = { name, row: row ?? emptySku(), causedAt: loggedAt, changed: !row, live: false };
      this.opened.set(name, sku);
      // A sweep later in this batch must find the new row.
      if (!row) this.rows.put(name, sku.row);
    } else if (loggedAt < sku.causedAt) sku.causedAt = loggedAt;
    return sku;
  }

  /** Appends an entry. The functions in bookings.ts and counts.ts pair each one with its change of the balances. */
  enter(sku: Sku, position: Position, type: LedgerEntry['type'], quantity: number, why: Cause): void {
    sku.row.entries++;
    sku.changed = true;
    const entry = {
      sku: sku.name,
      warehouse: position.warehouse,
      channel: position.channel,
      type,
      quantity,
      cause: why.cause,
      reference: why.reference,
      reason: why.reason,
      occurredAt: why.occurredAt,
      bookedAt: this.context.now,
    };
    this.context.record(ledgerChanges, isOnlyNoted(sku.row.definition) ? asNoted(entry) : entry);
  }

  stockChanged(sku: Sku): void {
    const { parked, hasPicks, positions } = sku.row;
    if (parked > 0 || hasPicks || positions.some(({ reserved, doubt }) => reserved > 0 || doubt))
      this.changedStock.push(sku);
  }

  /** Adds to the sales rate that sizes the buffer. */
  recordSale({ name, row }: Sku, units: number, soldAt: number): void {
    const { now } = this.context;
    const sales = withSale(row.sales, toUnits(units), soldAt, now);
    if (sales && !row.sales) this.context.rows(sellingTable).put(name, now + SALES_REVIEW_MS);
    row.sales = sales;
  }

  takeBackSale({ row }: Sku, units: number, soldAt: number): void {
    row.sales &&= withoutSale(row.sales, toUnits(units), soldAt, this.context.now);
  }

  finish(): void {
    for (const sku of this.opened?.values() ?? []) {
      this.publisher.publish(sku);
      raiseLevelAlerts(this.context, sku);
      tellSubscribers(this.context, this.totals, sku);
      if (sku.changed) this.rows.put(sku.name, sku.row);
    }
    this.opened = null;
    this.membership.report();
    this.drift.report();
    this.evidence.send();
    this.subscriptions.endBatch();
    this.saveTotals();
  }

  saveTotals(): void {
    this.context.rows(totalsTable).put(TOTALS_KEY, this.totals);
  }
}
