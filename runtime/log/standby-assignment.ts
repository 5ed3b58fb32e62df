import { type Candidate, Shares, WARMEST_FIRST, Warmth, warmth } from './candidate';

/**
 * Says who keeps a copy of each task. `targets` has the member that each task should end up with, which warms up for it
 * if it is not among this round's `owners`. A copy that is caught up is given up only once its successor is too.
 */
export function assignStandbys(
  members: readonly Candidate[],
  targets: readonly Candidate[],
  owners: Shares,
): Map<string, number[]> {
  const able = members.filter(({ standby }) => standby);
  const replicas = Math.max(0, ...able.map(({ standby }) => standby?.replicas ?? 0));
  const standbys = new Shares(members);
  const others = (task: number): Candidate[] => able.filter((member) => !owners.of(member).includes(task));

  for (const [task, target] of targets.entries()) if (others(task).includes(target)) standbys.add(target, task);
  const planned = spread(able, targets, replicas);
  for (const task of targets.keys()) {
    for (const member of others(task)) if (planned.of(member).includes(task)) standbys.add(member, task);
    const warm = others(task).filter((member) => warmth(member, task) === Warmth.caughtUp);
    const spare = warm.filter((member) => !standbys.of(member).includes(task));
    const isMoving = !members.some((member) => owners.of(member).includes(task));
    const missing = Math.max(0, replicas + Number(isMoving) - (warm.length - spare.length));
    for (const member of spare.slice(0, missing)) standbys.add(member, task);
  }
  return standbys.byId();
}

/** The standbys that each member should end up with: about as many as any other, and where it can, those that it has. */
function spread(members: readonly Candidate[], targets: readonly Candidate[], replicas: number): Shares {
  const shares = new Shares(members);
  const quota = Math.ceil((targets.length * replicas) / members.length);
  const place = (task: number, fits: (member: Candidate) => boolean): void => {
    const free = members.filter((member) => !shares.of(member).includes(task));
    const missing = replicas - (members.length - free.length);
    const fitting = free.filter((member) => member !== targets[task] && fits(member));
    for (const member of shares.ranked(fitting, task).slice(0, missing)) shares.add(member, task);
  };
  const choices = (task: number): number => members.filter((member) => warmth(member, task) > Warmth.onDisk).length;
  const tasks = [...targets.keys()].sort((a, b) => choices(a) - choices(b));
  for (const level of WARMEST_FIRST) {
    for (const task of tasks)
      place(task, (member) => warmth(member, task) >= level && shares.of(member).length < quota);
  }
  for (const task of tasks) place(task, () => true);
  return shares;
}
