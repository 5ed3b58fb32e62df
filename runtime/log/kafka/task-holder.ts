import type { GroupSpec } from '../log';

/** Tells a member's owner of its tasks, one call at a time, and knows which tasks it may still be working on. */
export class TaskHolder {
  /** The last list that the owner accepted, followed by those that it has yet to. */
  private readonly lists: (readonly number[])[] = [[]];
  private calls: Promise<void> = Promise.resolve();

  constructor(
    private readonly onTasks: GroupSpec['onTasks'],
    private readonly onError: (error: unknown) => void,
  ) {}

  get held(): number[] {
    return [...new Set(this.lists.flat())].sort((a, b) => a - b);
  }

  /** Resolves when the owner has accepted every list so far. */
  get quiet(): Promise<void> {
    return this.calls;
  }

  give(tasks: readonly number[], standbys: readonly number[]): Promise<void> {
    this.lists.push(tasks);
    this.calls = this.calls
      .then(() => this.onTasks(tasks, standbys))
      .catch(this.onError)
      .then(() => void this.lists.shift());
    return this.calls;
  }
}
