import type { Clock, TimerKind } from '../../runtime/time/clock';
import type { VirtualClock } from '../../runtime/time/virtual-clock';

/** One machine's clock. Unlike the virtual clock's own wall time, it moves on as time elapses, and it can be set wrong. */
export class SkewedClock implements Clock {
  skewMs = 0;

  constructor(private readonly world: VirtualClock) {}

  now(): number {
    return this.world.wallMs + Math.round(this.world.elapsed()) + this.skewMs;
  }

  elapsed(): number {
    return this.world.elapsed();
  }

  schedule(fire: () => void, ms: number, kind: TimerKind): () => void {
    return this.world.schedule(fire, ms, kind);
  }
}
