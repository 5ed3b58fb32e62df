import type { Settings } from '../../../domain/settings';
import { versionFloorAfter } from '../../../domain/version-runs';
import type { Destination } from '../../../runtime/backup/relocation';
import { partitionFor } from '../../../runtime/log/partitioner';
import { emptySku, type Published, type SkuRow, skuTable } from '../stock/sku';
import { changePublished, emptyTotals, TOTALS_KEY, type Totals, totalsOf, totalsTable } from '../stock/totals';
import type { LastAvailability, LastPublished } from './last-published';
import type { Renumbering } from './renumbering';

/** Moves SKUs, matches what they have published to what the availability topics hold, and adds up each partition's totals anew. */
export class SkuMover {
  private readonly before: Totals[] = [];
  private readonly after: Totals[];
  private versionFloor: number;

  constructor(
    private readonly to: Destination<Settings>,
    private readonly lastPublished: LastPublished,
    private readonly snapshots: Renumbering,
  ) {
    this.after = Array.from({ length: to.partitions }, emptyTotals);
    this.versionFloor = versionFloorAfter(Math.max(to.connection.clock.now(), to.takenAt));
  }

  studyTotals(totals: Totals, from: number): void {
    this.before[from] = totals;
    this.versionFloor = Math.max(this.versionFloor, versionFloorAfter(totals.versionFloor));
  }

  move(sku: string, row: SkuRow, from: number): void {
    const totals = this.after[partitionFor(sku, this.to.partitions)] ?? emptyTotals();
    const messages = this.lastPublished.take(sku);
    const channels = this.before[from]?.channels ?? [];
    // Channels that have left the settings get no place. If one comes back, its versions start above the floor.
    const published = this.to.settings.channels.map(({ name }) => {
      const known = row.published[channels.findIndex(({ channel }) => channel === name)];
      const last = messages.find(({ channel }) => channel === name);
      const restored: Published = { available: 0, buffered: 0, version: this.versionOf(known?.version ?? 0, last) };
      changePublished(totalsOf(totals, name), restored, last?.available ?? 0, 0);
      return restored;
    });
    for (const position of row.positions) this.snapshots.renumber(position, from);
    totals.skus++;
    this.to.put(skuTable, sku, sku, { ...row, published, subscribers: null });
  }

  /** A SKU that was first published after the backup has no stock now, and its channels must hear that. */
  addStray(): boolean {
    const sku = this.lastPublished.anyLeft();
    if (sku !== undefined) this.move(sku, emptySku(), 0);
    return sku !== undefined;
  }

  /** The totals name no settings, so each partition works out all availability again when it starts. */
  putTotals(): void {
    const before = this.before.flat();
    const completed = before.flatMap(({ completeUpTo }) => completeUpTo ?? []);
    for (const [partition, totals] of this.after.entries()) {
      for (const { name } of this.to.settings.channels) {
        totalsOf(totals, name).latencyMs = Math.max(0, ...before.map((old) => totalsOf(old, name).latencyMs));
      }
      this.to.putIn(totalsTable, partition, TOTALS_KEY, {
        ...totals,
        drift: partition === 0 ? before.flatMap(({ drift }) => drift).sort((a, b) => a.day - b.day) : [],
        snapshots: this.snapshots.count,
        completeUpTo: completed.length > 0 ? Math.max(...completed) : null,
        versionFloor: this.versionFloor,
        reportingWarehouses: [...new Set(before.flatMap(({ reportingWarehouses }) => reportingWarehouses))],
      });
    }
  }

  /** Carries on from a topic that has kept up. Otherwise the availability is owed, which a version at the floor stands for. */
  private versionOf(known: number, last: LastAvailability | undefined): number {
    const published = last?.version ?? 0;
    return published >= known ? published : this.versionFloor;
  }
}
