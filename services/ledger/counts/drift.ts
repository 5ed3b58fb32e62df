import { type Context, raise } from '../../../domain/service';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { added, type Infer, identifier, list, optional, record, time } from '../../../runtime/codec/shape';
import { type Timer, timer } from '../../../runtime/service';
import { keyParts, type Rows, rowKey, table } from '../../../runtime/table';
import { formatTime } from '../../../runtime/wire/time';
import { ledgerLive } from '../../../schemas/messages/ledger';
import { ordersInbox } from '../../../schemas/messages/orders';
import { MAX_LISTED_SKUS, type SnapshotMessage, snapshotsInbox } from '../../../schemas/messages/snapshots';
import { stockDeliveries } from '../../../schemas/topics/deliveries';
import { orderEvents, stockIncrements } from '../../../schemas/topics/inbound';
import { DAY_MS, quantitySum } from '../../../schemas/values';
import { countedAt, type Position, positionKey } from '../stock/position';
import { type Totals, tallyCount } from '../stock/totals';
import { isDrift } from './count-rules';

/** Past this many counts of one position, the oldest is judged without waiting. */
const MAX_SUSPECTS = 2000;

/** A count that differs from the book. A movement dated after `since` and up to `at` belongs in that book. */
const suspectShape = record('Suspect', {
  since: time,
  at: time,
  level: quantitySum,
  book: quantitySum,
  bookedAt: time,
  snapshotId: added(2, optional(identifier), null),
});
type Suspect = Infer<typeof suspectShape>;
export const driftTable = table('drift', list(suspectShape), { dueAt: (suspects) => suspects[0]?.bookedAt ?? null });

/**
 * Counts may run far ahead of movements, and then differ from a book that is merely behind. So a difference is judged
 * only once the movements that were in the log with it have been booked.
 */
export class DriftWatch {
  private readonly suspects: Rows<Suspect[]>;
  /** This batch's drift, by snapshot and place. */
  private readonly ofSnapshots = new Map<string, SnapshotMessage<'drifted'>>();

  constructor(
    private readonly context: Context,
    private readonly totals: Totals,
  ) {
    this.suspects = context.rows(driftTable);
  }

  /** Call it before the count changes the position. */
  compare(sku: string, position: Position, level: number, at: number, snapshotId: string | null): void {
    const since = countedAt(position);
    if (since === null) return;
    const { now } = this.context;
    if (level === position.onHand) {
      tallyCount(this.totals, level, level, now);
      return;
    }
    const key = positionKey(sku, position);
    const suspects = this.suspects.get(key) ?? [];
    suspects.push({ since, at, level, book: position.onHand, bookedAt: now, snapshotId });
    this.judge(key, suspects, suspects.length - MAX_SUSPECTS);
  }

  /** Takes a movement that arrived after a count that holds it. */
  explain(sku: string, position: Position, delta: number, at: number): void {
    const key = positionKey(sku, position);
    const suspects = this.suspects.get(key);
    if (!suspects) return;
    for (const suspect of suspects) if (at > suspect.since && at <= suspect.at) suspect.book += delta;
    this.suspects.put(key, suspects);
  }

  timer(): Timer<unknown> {
    return timer({
      table: driftTable,
      // What is sent to a name, or is on a delivery, passes through the ledger twice.
      after: [[stockIncrements, stockDeliveries, orderEvents], [ordersInbox], [ledgerLive], [ledgerLive]],
      timeoutMs: DAY_MS,
      fire: (key, suspects) => {
        // Counts that were booked later have a later wait of their own.
        const later = suspects.findIndex(({ bookedAt }) => bookedAt !== suspects[0]?.bookedAt);
        this.judge(key, suspects, later < 0 ? suspects.length : later);
      },
    });
  }

  /** A snapshot's drift goes to the snapshots service, which lists it and raises one alert for it all. */
  report(): void {
    for (const message of this.ofSnapshots.values()) this.context.send(snapshotsInbox, message.snapshotId, message);
    this.ofSnapshots.clear();
  }

  private judge(key: string, suspects: Suspect[], oldest: number): void {
    for (const suspect of suspects.splice(0, oldest)) {
      tallyCount(this.totals, suspect.level, suspect.book, this.context.now);
      if (isDrift(suspect.level, suspect.book)) this.noteDrift(key, suspect);
    }
    if (suspects.length > 0) this.suspects.put(key, suspects);
    else this.suspects.delete(key);
  }

  private noteDrift(key: string, { level, book, at, snapshotId }: Suspect): void {
    const [sku = '', warehouse = '', setAsideFor = ''] = keyParts(key);
    const place = { warehouse, channel: setAsideFor || null };
    if (snapshotId === null || this.context.formatLevel < 2) {
      const count = `the count of ${sku} in ${warehouse} at ${formatTime(at)}`;
      raise(
        this.context,
        'count_drift',
        `${count} implies ${formatQuantity(level)}, and the book had ${formatQuantity(book)}`,
        { sku, ...place },
      );
      return;
    }
    const scope = rowKey(snapshotId, warehouse, setAsideFor);
    const message = this.ofSnapshots.get(scope) ?? { type: 'drifted', snapshotId, ...place, positions: 0, drift: [] };
    this.ofSnapshots.set(scope, message);
    if (message.positions++ < MAX_LISTED_SKUS) message.drift.push({ sku, level, book });
  }
}
