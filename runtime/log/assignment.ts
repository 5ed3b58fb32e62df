import { type Candidate, Shares, WARMEST_FIRST, Warmth, warmth } from './candidate';
import { assignStandbys } from './standby-assignment';

export type Assignment = Readonly<{
  /** Each member's tasks for this round, in ascending order. */
  tasks: Map<string, number[]>;
  /** The tasks that each member is to keep a copy of, beginning with those that it will own once it has caught up. */
  standbys: Map<string, number[]>;
  /** False if a task is on its way between two members. Assign again once its old owner has let it go. */
  stable: boolean;
}>;

/**
 * Shares out tasks so that in the end no member has two more than another, and as few as possible move. A task stays
 * where its state is until the member that should have it has caught up. A task that must leave a member goes to
 * nobody in this round, so it never has two owners.
 */
export function assignTasks(taskCount: number, candidates: readonly Candidate[]): Assignment {
  const members = candidates.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const targets = balance(taskCount, members);
  const shares = new Shares(members);
  let stable = true;
  for (const [task, target] of targets.entries()) {
    const owners = members.filter(({ owned }) => owned.includes(task));
    const [warmest = target] = shares.ranked(owners.length > 0 ? owners : members, task);
    const next = target.standby && warmth(target, task) < warmth(warmest, task) ? warmest : target;
    if (owners.length === 0 || owners.includes(next)) shares.add(next, task);
    else stable = false;
  }
  return { tasks: shares.byId(), standbys: assignStandbys(members, targets, shares), stable };
}

/** The member that each task should end up with. */
function balance(taskCount: number, members: readonly Candidate[]): Candidate[] {
  const all = Array.from({ length: taskCount }, (_, task) => task);
  const quota = quotas(all, members);
  const targets: Candidate[] = [];
  const shares = new Shares(members);
  const deal = (member: Candidate, wishes: readonly number[]): void => {
    for (const task of wishes) {
      if (task >= taskCount || targets[task] || shares.of(member).length >= quota(member)) continue;
      targets[task] = member;
      shares.add(member, task);
    }
  };

  // An owner that must shed tasks keeps those that would take the others longest.
  const takers = members.filter((member) => member.owned.length < quota(member));
  const elsewhere = (task: number): number => Math.max(Warmth.cold, ...takers.map((taker) => warmth(taker, task)));
  for (const member of members) {
    const keptFirst = member.owned.toSorted((a, b) => elsewhere(a) - elsewhere(b));
    deal(member, keptFirst);
  }
  for (const level of WARMEST_FIRST) {
    for (const member of members) {
      const wishes = all.filter((task) => warmth(member, task) === level);
      deal(member, wishes);
    }
  }
  return targets;
}

/** Where the tasks do not divide evenly, one more goes to those that have the most, or could take the most at once. */
function quotas(all: readonly number[], members: readonly Candidate[]): (member: Candidate) => number {
  const free = all.filter((task) => !members.some(({ owned }) => owned.includes(task)));
  const readiness = (member: Candidate): number => free.reduce((sum, task) => sum + warmth(member, task), 0);
  const favoured = members
    .toSorted((a, b) => b.owned.length - a.owned.length || readiness(b) - readiness(a))
    .slice(0, all.length % members.length);
  return (member) => Math.floor(all.length / members.length) + Number(favoured.includes(member));
}
