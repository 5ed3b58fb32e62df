/** What a member tells its group when tasks are shared out. */
export type Candidate = Readonly<{
  id: string;
  /** The tasks that it is working on now. */
  owned: readonly number[];
  /** The tasks whose state is on its disk. */
  preferred: readonly number[];
  /** Absent if it cannot keep standbys, because its service has no state or its release is 0.2.0. */
  standby?: StandbyReport;
}>;

export type StandbyReport = Readonly<{
  /** How many standbys each task should have. */
  replicas: number;
  tasks: readonly number[];
  caughtUp: readonly number[];
}>;

/** How soon a member could work on a task. Higher is sooner. */
export const Warmth = { cold: 0, onDisk: 1, catchingUp: 2, caughtUp: 3 } as const;
export const WARMEST_FIRST = Object.values(Warmth).toReversed();

export function warmth({ owned, preferred, standby }: Candidate, task: number): number {
  if (owned.includes(task) || standby?.caughtUp.includes(task)) return Warmth.caughtUp;
  if (standby?.tasks.includes(task)) return Warmth.catchingUp;
  return preferred.includes(task) ? Warmth.onDisk : Warmth.cold;
}

/** The tasks dealt to each member so far. */
export class Shares {
  private readonly tasks: Map<Candidate, number[]>;

  constructor(members: readonly Candidate[]) {
    this.tasks = new Map(members.map((member) => [member, []]));
  }

  of(member: Candidate): readonly number[] {
    return this.tasks.get(member) ?? [];
  }

  add(member: Candidate, task: number): void {
    if (!this.of(member).includes(task)) this.tasks.get(member)?.push(task);
  }

  /** Those that could take a task soonest come first, and among equals those with the fewest tasks. */
  ranked(members: readonly Candidate[], task: number): Candidate[] {
    return members.toSorted((a, b) => warmth(b, task) - warmth(a, task) || this.of(a).length - this.of(b).length);
  }

  byId(): Map<string, number[]> {
    return new Map(Array.from(this.tasks, ([{ id }, tasks]) => [id, tasks]));
  }
}
