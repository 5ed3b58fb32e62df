import { SNAPSHOT_MEMORY_MS } from '../../../schemas/values';
import { MAX_MEMBERSHIPS, type Seen } from '../complete-snapshots/membership';
import type { Position } from '../stock/position';

type Sighting = { readonly seen: Seen; readonly numbers: Map<number, number> };

/** Each partition numbers the snapshots that it sees. When SKUs change partitions, all must share one numbering. */
export class Renumbering {
  private readonly byId = new Map<string, Sighting[]>();
  /** By old partition, and then by old number. */
  private readonly shared: Map<number, Seen>[] = [];
  private readonly older = new Map<string, number[]>();
  private total: number | null = null;

  /** Every call must come before the first use of a new number. */
  study(snapshotId: string, seen: Seen, from: number): void {
    const sightings = this.byId.get(snapshotId) ?? [];
    // An id may be used again once it has been forgotten, and then names another snapshot.
    let sighting = sightings.find((other) => Math.abs(other.seen.expiresAt - seen.expiresAt) < SNAPSHOT_MEMORY_MS);
    if (!sighting) {
      sighting = { seen: { ...seen }, numbers: new Map() };
      this.byId.set(snapshotId, [...sightings, sighting]);
    }
    sighting.seen.hasBlanks ||= seen.hasBlanks;
    sighting.seen.undoneAt ??= seen.undoneAt;
    sighting.numbers.set(from, seen.number);
  }

  get count(): number {
    this.total ??= this.assignNumbers();
    return this.total;
  }

  /** Undefined for a snapshot that has been forgotten. */
  seen(number: number, from: number): Seen | undefined {
    return this.count === 0 ? undefined : this.shared[from]?.get(number);
  }

  renumber(position: Position, from: number): void {
    position.namedBy = this.renumbered(position.namedBy, from);
    // No snapshot has the number 0, so the step of a forgotten one is never undone.
    for (const step of position.undo) step.snapshot = this.seen(step.snapshot, from)?.number ?? 0;
  }

  /** Every snapshot that named the position still does, including those too old for a full list to hold. */
  private renumbered(namedBy: readonly number[], from: number): number[] {
    const listed = namedBy.flatMap((old) => this.seen(old, from)?.number ?? []);
    return newest(namedBy.length < MAX_MEMBERSHIPS ? listed : [...listed, ...this.olderThan(namedBy[0] ?? 0, from)]);
  }

  private olderThan(oldest: number, from: number): number[] {
    const key = `${from}/${oldest}`;
    const numbers =
      this.older.get(key) ??
      newest([...(this.shared[from] ?? [])].flatMap(([old, { number }]) => (old < oldest ? [number] : [])));
    this.older.set(key, numbers);
    return numbers;
  }

  private assignNumbers(): number {
    const sightings = [...this.byId.values()].flat().sort((a, b) => a.seen.expiresAt - b.seen.expiresAt);
    for (const [index, { seen, numbers }] of sightings.entries()) {
      seen.number = index + 1;
      for (const [from, old] of numbers) this.shared[from] = (this.shared[from] ?? new Map()).set(old, seen);
    }
    return sightings.length;
  }
}

function newest(numbers: number[]): number[] {
  return numbers.sort((a, b) => a - b).slice(-MAX_MEMBERSHIPS);
}
