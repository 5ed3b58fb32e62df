import { FORMAT_LEVEL } from '../../codec/format-level';
import { assignTasks } from '../assignment';
import type { GroupSpec, Member } from '../log';

export type Seat = {
  readonly id: string;
  readonly spec: GroupSpec;
  /** Null until its first call. During a call it has both the tasks that it had and those that it is being given. */
  owned: readonly number[] | null;
  busy: boolean;
  /** Set once it has asked to leave, and called when it has. */
  onLeft: (() => void) | null;
};

/** Shares a group's tasks between members in one process. A member that is slow to answer delays only its own tasks. */
export class Group {
  private readonly seats = new Set<Seat>();
  private joins = 0;

  /** `publish` is given the members whenever the group is stable, and none when they are about to change. */
  constructor(private readonly publish: (members: Member[]) => void) {}

  join(spec: GroupSpec): Seat {
    const seat = { id: String(this.joins++), spec, owned: null, busy: false, onLeft: null };
    this.seats.add(seat);
    // The caller must have its membership before it is given any tasks.
    void Promise.resolve().then(() => this.rebalance());
    return seat;
  }

  has(seat: Seat): boolean {
    return this.seats.has(seat) && seat.owned !== null;
  }

  leave(seat: Seat): Promise<void> {
    return new Promise((resolve) => {
      seat.onLeft = resolve;
      this.rebalance();
    });
  }

  private rebalance(): void {
    const seats = [...this.seats];
    const staying = seats.filter((seat) => !seat.onLeft);
    const notYetFree = seats.flatMap((seat) => (seat.onLeft && seat.owned) || []);
    const { tasks } = assignTasks(
      staying[0]?.spec.tasks ?? 0,
      staying.map(({ id, owned, spec }) => ({ id, owned: owned ?? [], preferred: spec.preferred })),
    );
    for (const seat of seats.filter(({ busy }) => !busy)) {
      const given = (tasks.get(seat.id) ?? []).filter((task) => !notYetFree.includes(task));
      if (seat.onLeft || given.join() !== seat.owned?.join()) void this.give(seat, given);
    }
    const stable = seats.every(({ busy }) => !busy);
    this.publish(
      stable
        ? seats.map(({ spec, owned }) => ({ address: spec.address, tasks: owned ?? [], formatLevel: FORMAT_LEVEL }))
        : [],
    );
  }

  private async give(seat: Seat, tasks: readonly number[]): Promise<void> {
    const { onLeft } = seat;
    seat.busy = true;
    seat.owned = [...new Set([...(seat.owned ?? []), ...tasks])];
    try {
      // A member that joins or leaves from inside its callback must not re-enter the round that called it.
      await Promise.resolve();
      await seat.spec.onTasks(tasks);
    } finally {
      seat.busy = false;
      seat.owned = tasks;
      if (onLeft) this.seats.delete(seat);
      this.rebalance();
      onLeft?.();
    }
  }
}
