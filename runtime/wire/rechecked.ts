import { setTimeout as sleep } from 'node:timers/promises';

/** How long a caller waits for a registry that is slow to confirm what it said before. */
const CONFIRM_WAIT_MS = 1000;

/**
 * An answer of the registry, which is asked for again while it is in use, because a registry that has lost its data
 * gives its ids to other schemas. A usable answer stands while the registry is down.
 */
export class Rechecked<Answer> {
  answer: Answer | undefined;
  private checkedAt = -Infinity;
  private asking: Promise<Answer> | null = null;
  private confirming: Promise<unknown> | null = null;

  constructor(
    private readonly everyMs: number,
    private readonly ask: (before: Answer | undefined) => Promise<Answer>,
    private readonly isUsable: (answer: Answer) => boolean,
  ) {}

  get due(): boolean {
    return performance.now() - this.checkedAt >= this.everyMs;
  }

  async get(): Promise<Answer> {
    const { answer } = this;
    if (answer !== undefined && !this.due) return answer;
    this.asking ??= this.askAgain();
    if (answer === undefined || !this.isUsable(answer)) return this.asking;
    // Steady traffic does not wait for the check. After a pause it does, as anything may have happened meanwhile.
    this.confirming ??= Promise.race([this.asking, sleep(CONFIRM_WAIT_MS, null, { ref: false })]);
    if (performance.now() - this.checkedAt >= 2 * this.everyMs) await this.confirming;
    return this.answer === undefined ? answer : this.answer;
  }

  private async askAgain(): Promise<Answer> {
    try {
      this.answer = await this.ask(this.answer);
    } catch (error) {
      if (this.answer === undefined || !this.isUsable(this.answer)) throw error;
    } finally {
      this.asking = null;
      this.confirming = null;
    }
    this.checkedAt = performance.now();
    return this.answer;
  }
}
