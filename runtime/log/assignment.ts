export type Candidate = Readonly<{
  id: string;
  /** The tasks that it is working on now. */
  owned: readonly number[];
  /** The tasks whose state is on its disk. */
  preferred: readonly number[];
}>;

export type Assignment = Readonly<{
  /** Each member's tasks for this round, in ascending order. */
  tasks: Map<string, number[]>;
  /** False if a task is on its way between two members. Assign again once its old owner has let it go. */
  stable: boolean;
}>;

/**
 * Shares out tasks so that no member has two more than another, and as few as possible move. A task that must leave
 * a member goes to nobody in this round, so it never has two owners.
 */
export function assignTasks(taskCount: number, candidates: readonly Candidate[]): Assignment {
  const members = candidates.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const all = Array.from({ length: taskCount }, (_, task) => task);
  const target = balance(all, members);
  const tasks = new Map<string, number[]>();
  let stable = true;
  for (const member of members) {
    const wanted = all.filter((task) => target.get(task) === member);
    const given = wanted.filter(
      (task) => member.owned.includes(task) || !members.some((other) => other.owned.includes(task)),
    );
    stable &&= given.length === wanted.length;
    tasks.set(member.id, given);
  }
  return { tasks, stable };
}

function balance(all: readonly number[], members: readonly Candidate[]): Map<number, Candidate> {
  const owners = new Map<number, Candidate>();
  const loads = new Map<Candidate, number>();
  const share = Math.floor(all.length / members.length);
  let extras = all.length % members.length;

  const deal = (wishes: (member: Candidate) => readonly number[], limit: number): void => {
    for (const member of members) {
      for (const task of wishes(member)) {
        const load = loads.get(member) ?? 0;
        if (load >= limit || (load === share && extras === 0)) break;
        if (owners.has(task) || all[task] === undefined) continue;
        if (load === share) extras--;
        owners.set(task, member);
        loads.set(member, load + 1);
      }
    }
  };

  // An owner that must shed tasks keeps those that nobody else has on disk.
  const wantedElsewhere = (member: Candidate, task: number): number =>
    Number(members.some((other) => other !== member && other.preferred.includes(task)));
  deal((member) => member.owned.toSorted((a, b) => wantedElsewhere(member, a) - wantedElsewhere(member, b)), share + 1);
  deal((member) => member.preferred, share + 1);
  deal(() => all, share);
  deal(() => all, share + 1);
  return owners;
}
