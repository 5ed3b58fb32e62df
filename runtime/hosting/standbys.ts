import type { Stage } from '../stages/stage';
import type { Meters } from './meters';

/** The tasks that one service keeps copies of in this process, over all of its stages that have state. */
export class Standbys {
  tasks: readonly number[] = [];
  private readonly stages: readonly Stage[];
  /** A rollout waits for this. A later change leaves the process ready, as its own partitions are served all along. */
  private hasWarmedUp = false;

  constructor(stages: readonly Stage[]) {
    this.stages = stages.filter(({ hasState }) => hasState);
  }

  get areKept(): boolean {
    return this.stages.length > 0;
  }

  get notReadyReason(): string | null {
    if (this.hasWarmedUp || !this.areKept) return null;
    const behind = this.tasks.filter((task) => !this.isCaughtUp(task));
    if (behind.length === 0) return 'joining its group';
    const problems = behind.flatMap((task) => this.stages.flatMap((stage) => stage.standbyStatus(task).problem ?? []));
    return [`warming up partitions ${behind.join(', ')}`, ...problems.slice(0, 1)].join(': ');
  }

  /** Returns those that are caught up. Call after each change, from the first assignment on. */
  review(): number[] {
    const caughtUp = this.tasks.filter((task) => this.isCaughtUp(task));
    this.hasWarmedUp ||= caughtUp.length === this.tasks.length;
    return caughtUp;
  }

  measure({ standbys }: Meters, service: string): void {
    if (!this.areKept) return;
    const caughtUp = this.tasks.filter((task) => this.isCaughtUp(task)).length;
    standbys.set({ service, state: 'caught_up' }, caughtUp);
    standbys.set({ service, state: 'behind' }, this.tasks.length - caughtUp);
  }

  private isCaughtUp(task: number): boolean {
    return this.stages.every((stage) => stage.standbyStatus(task).caughtUp);
  }
}
