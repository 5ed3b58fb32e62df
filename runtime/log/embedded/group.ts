import { FORMAT_LEVEL } from '../../codec/format-level';
import { assignTasks } from '../assignment';
import type { Candidate } from '../candidate';
import type { GroupSpec, Member } from '../log';

export type LocalMember = {
  readonly id: string;
  readonly spec: GroupSpec;
  /** Null until its first call. During a call it has both the tasks that it had and those that it is being given. */
  owned: readonly number[] | null;
  standbys: readonly number[];
  caughtUp: readonly number[];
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
    const member = {
      id: String(this.joins++),
      spec,
      owned: null,
      standbys: [],
      caughtUp: [],
      busy: false,
      onLeft: null,
    };
    this.members.add(member);
    // The caller must have its membership before it is given any tasks.
    void Promise.resolve().then(() => this.rebalance());
    return member;
  }

  has(member: LocalMember): boolean {
    return this.members.has(member) && member.owned !== null;
  }

  reportCaughtUp(member: LocalMember, standbys: readonly number[]): void {
    const isNews = standbys.some((task) => !member.caughtUp.includes(task));
    member.caughtUp = standbys;
    if (isNews && this.has(member)) this.rebalance();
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
    const { tasks, standbys } = assignTasks(staying[0]?.spec.tasks ?? 0, staying.map(candidateOf));
    for (const member of members.filter(({ busy }) => !busy)) {
      const share = tasks.get(member.id) ?? [];
      const given = share.filter((task) => !notYetFree.includes(task));
      const awaited = share.filter((task) => notYetFree.includes(task) && member.standbys.includes(task));
      const copies = [...awaited, ...(standbys.get(member.id) ?? [])];
      const same =
        given.join() === member.owned?.join() && copies.toSorted().join() === member.standbys.toSorted().join();
      if (member.onLeft || !same) void this.give(member, given, copies);
    }
    const stable = members.every(({ busy }) => !busy);
    this.publish(
      stable
        ? members.map(({ spec, owned }) => ({ address: spec.address, tasks: owned ?? [], formatLevel: FORMAT_LEVEL }))
        : [],
    );
  }

  private async give(member: LocalMember, tasks: readonly number[], standbys: readonly number[]): Promise<void> {
    const { onLeft } = member;
    member.standbys = standbys;
    member.busy = true;
    member.owned = [...new Set([...(member.owned ?? []), ...tasks])];
    try {
      // A member that joins or leaves from inside its callback must not re-enter the round that called it.
      await Promise.resolve();
      await member.spec.onTasks(tasks, standbys);
    } finally {
      member.busy = false;
      member.owned = tasks;
      if (onLeft) this.members.delete(member);
      this.rebalance();
      onLeft?.();
    }
  }
}

function candidateOf({ id, owned, spec, standbys, caughtUp }: LocalMember): Candidate {
  const { preferred, standbyReplicas: replicas } = spec;
  const standby = replicas === undefined ? undefined : { replicas, tasks: standbys, caughtUp };
  return { id, owned: owned ?? [], preferred, standby };
}
