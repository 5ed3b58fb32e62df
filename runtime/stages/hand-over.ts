/** The slots that a stage should hold, and the wait until its loop has let go of the others. */
export class HandOver {
  slots: readonly number[] = [];
  private released: (() => void) | null = null;

  /** Whether a slot's next owner is waiting for the loop. */
  get pending(): boolean {
    return this.released !== null;
  }

  /** Calls must not overlap. It resolves at once unless a slot is being taken away. */
  assign(slots: readonly number[]): Promise<void> {
    const losing = this.slots.some((slot) => !slots.includes(slot));
    this.slots = slots;
    if (!losing) return Promise.resolve();
    return new Promise((resolve) => {
      this.released = resolve;
    });
  }

  /** The loop says what it may still be working on, because the slots can change while it lets some go. */
  holdsOnly(held: readonly number[]): void {
    if (!this.released || held.some((slot) => !this.slots.includes(slot))) return;
    this.released();
    this.released = null;
  }
}
