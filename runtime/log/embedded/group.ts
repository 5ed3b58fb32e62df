import { FORMAT_LEVEL } from '../../codec/format-level';
import { assignTasks } from '../assignment';
import type { GroupSpec, Member } from '../log';

export type LocalMember = {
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
  private readonly members = new Set<LocalMember>();
  private joins = 0;

  /** `publish` is given the members whenever the group is stable, and none when they are about to change. */
  constructor(private readonly publish: (members: Member[]) => void) {}

  join(spec: GroupSpec): LocalMember {
    const member = { id: String(this.joins++), spec, owned: null, busy: false, onLeft: null };
    this.members.add(member);
    // The caller must have its membership before it is given any tasks.
    void Promise.resolve().then(() => this.rebalance());
    return member;
  }

  has(member: LocalMember): boolean {
    return this.members.has(member) && member.owned !== null;
  }

  leave(member: LocalMember): Promise<void> {
    return new Promise((resolve) => {
      member.onLeft = resolve;
      this.rebalance();
    });
  }

  private rebalance(): void {
    const members = [...this.members];
    const staying = members.filter((member) => !member.onLeft);
    const notYetFree = members.flatMap((member) => (member.onLeft && member.owned) || []);
    const { tasks } = assignTasks(
      staying[0]?.spec.tasks ?? 0,
      staying.map(({ id, owned, spec }) => ({ id, owned: owned ?? [], preferred: spec.preferred })),
    );
    for (const member of members.filter(({ busy }) => !busy)) {
      const given = (tasks.get(member.id) ?? []).filter((task) => !notYetFree.includes(task));
      if (member.onLeft || given.join() !== member.owned?.join()) void this.give(member, given);
    }
    const stable = members.every(({ busy }) => !busy);
    this.publish(
      stable
        ? members.map(({ spec, owned }) => ({ address: spec.address, tasks: owned ?? [], formatLevel: FORMAT_LEVEL }))
        : [],
    );
  }

  private async give(member: LocalMember, tasks: readonly number[]): Promise<void> {
    const { onLeft } = member;
    member.busy = true;
    member.owned = [...new Set([...(member.owned ?? []), ...tasks])];
    try {
      // A member that joins or leaves from inside its callback must not re-enter the round that called it.
      await Promise.resolve();
      await member.spec.onTasks(tasks);
    } finally {
      member.busy = false;
      member.owned = tasks;
      if (onLeft) this.members.delete(member);
      this.rebalance();
      onLeft?.();
    }
  }
}
