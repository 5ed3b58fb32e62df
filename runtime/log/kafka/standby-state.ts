/** A member that owns nothing warms up twice as fast, so it reports when all have caught up, or after this long. */
const REPORT_EVERY_MS = 30_000;

/** A member's standbys, and what its group has heard of them. The group hears only when the member joins again. */
export class StandbyState {
  tasks: readonly number[] = [];
  caughtUp: readonly number[] = [];
  private reported: readonly number[] = [];
  private reportedAt = 0;

  /** Whether to join again. That a standby has fallen behind moves nothing, so it can wait for the next rebalance. */
  get hasNews(): boolean {
    const ready = this.tasks.filter((task) => this.caughtUp.includes(task));
    if (ready.every((task) => this.reported.includes(task))) return false;
    return ready.length === this.tasks.length || performance.now() - this.reportedAt >= REPORT_EVERY_MS;
  }

  report(replicas: number): { replicas: number; tasks: number[]; caughtUp: number[] } {
    this.reported = this.caughtUp;
    this.reportedAt = performance.now();
    return { replicas, tasks: [...this.tasks], caughtUp: [...this.caughtUp] };
  }
}
