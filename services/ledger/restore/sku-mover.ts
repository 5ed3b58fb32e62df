import type { Settings } from '../../../domain/settings';
import { versionFloorAfter } from '../../../domain/version-runs';
import type { Destination } from '../../../runtime/backup/relocation';
import { partitionFor } from '../../../runtime/log/partitioner';
import { emptySku, type Offer, type SkuRow, skuTable } from '../stock/sku';
import { changeOffer, emptyTotals, openSlot, TOTALS_KEY, type Totals, totalsTable } from '../stock/totals';
import type { Figure, LastFigures } from './last-figures';
import type { Renumbering } from './renumbering';

/** Moves SKUs, matches their offers to what the availability topics hold, and adds up each partition's totals anew. */
export class SkuMover {
  private readonly before: Totals[] = [];
  private readonly after: Totals[];
  private versionFloor: number;

  constructor(
    private readonly to: Destination<Settings>,
    private readonly figures: LastFigures,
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
    const figures = this.figures.take(sku);
    const slots = this.before[from]?.slots ?? [];
    // Channels that have left the settings get no slot. If one comes back, its versions start above the floor.
    const offers = this.to.settings.channels.map(({ name }) => {
      const known = row.offers[slots.findIndex(({ channel }) => channel === name)];
      const last = figures.find(({ channel }) => channel === name);
      const offer: Offer = { available: 0, buffered: 0, version: this.versionOf(known?.version ?? 0, last) };
      changeOffer(openSlot(totals, name), offer, last?.available ?? 0, 0);
      return offer;
    });
    for (const position of row.positions) position.marks = this.snapshots.marks(position.marks, from);
    totals.skus++;
    this.to.put(skuTable, sku, sku, { ...row, offers });
  }

  /** A SKU that was first published after the backup has no stock now, and its channels must hear that. */
  addStray(): boolean {
    const sku = this.figures.anyLeft();
    if (sku !== undefined) this.move(sku, emptySku(), 0);
    return sku !== undefined;
  }

  /** The totals name no settings, so each partition works out every figure again when it starts. */
  putTotals(): void {
    const before = this.before.flat();
    const completed = before.flatMap(({ completeUpTo }) => completeUpTo ?? []);
    for (const [partition, totals] of this.after.entries()) {
      for (const { name } of this.to.settings.channels) {
        openSlot(totals, name).latencyMs = Math.max(0, ...before.map((old) => openSlot(old, name).latencyMs));
      }
      this.to.putIn(totalsTable, partition, TOTALS_KEY, {
        ...totals,
        drift: partition === 0 ? before.flatMap(({ drift }) => drift).sort((a, b) => a.day - b.day) : [],
        snapshots: this.snapshots.count,
        completeUpTo: completed.length > 0 ? Math.max(...completed) : null,
        versionFloor: this.versionFloor,
      });
    }
  }

  /** Carries on from a topic that has kept up. Otherwise the figure is owed, which a version at the floor stands for. */
  private versionOf(known: number, last: Figure | undefined): number {
    const published = last?.version ?? 0;
    return published >= known ? published : this.versionFloor;
  }
}
