/** The tasks that a stage should hold, and the wait until its loop has let go of the others. */
export class HandOver {
  tasks: readonly number[] = [];
  private released: (() => void) | null = null;

  /** Whether a task's next owner is waiting for the loop. */
  get pending(): boolean {
    return this.released !== null;
  }

  /** Calls must not overlap. It resolves at once unless a task is being taken away. */
  assign(tasks: readonly number[]): Promise<void> {
    const losing = this.tasks.some((task) => !tasks.includes(task));
    this.tasks = tasks;
    if (!losing) return Promise.resolve();
    return new Promise((resolve) => {
      this.released = resolve;
    });
  }

  /** The loop says what it may still be working on, because the tasks can change while it lets some go. */
  holdsOnly(held: readonly number[]): void {
    if (!this.released || held.some((task) => !this.tasks.includes(task))) return;
    this.released();
    this.released = null;
  }
}
