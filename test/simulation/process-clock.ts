import type { Clock, TimerKind } from '../../runtime/time/clock';

/** One process's view of time. All that the process waits for passes through it, so holding it stops the process. */
export class ProcessClock implements Clock {
  skewMs = 0;
  /** Timers that have neither fired nor been cancelled. */
  readonly waiting = new Set<() => void>();
  private held: (() => void)[] | null = null;

  constructor(private readonly world: Clock) {}

  now(): number {
    return this.world.now() + this.skewMs;
  }

  elapsed(): number {
    return this.world.elapsed();
  }

  schedule(fire: () => void, ms: number, kind: TimerKind): () => void {
    const due = () => {
      if (this.held) this.held.push(due);
      else if (this.waiting.delete(cancel)) fire();
    };
    const cancelInWorld = this.world.schedule(due, ms, kind);
    const cancel = () => {
      this.waiting.delete(cancel);
      cancelInWorld();
    };
    this.waiting.add(cancel);
    return cancel;
  }

  get frozen(): boolean {
    return this.held !== null;
  }

  freeze(): void {
    this.held ??= [];
  }

  thaw(): void {
    for (const due of this.held ?? []) this.world.schedule(due, 0, 'work');
    this.held = null;
  }
}
