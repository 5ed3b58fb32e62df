import { crc32c } from '@node-rs/crc32';
import { LOSS_CAUSES } from '../stages/halt';
import type { Clock } from '../time/clock';
import type { Culprit } from './faults';
import type { SetAsideRequest } from './halts';

/** Reading the clock costs a hundredth or so of a plain message. */
const STEPS_BETWEEN_CLOCK_READS = 4;

/** An inbox or a timer. It names its latest step only when asked, which spares every other step the cost. */
export type StepSource = Readonly<{ latestStep(): Omit<Culprit, 'id'> }>;

/**
 * A step is one message handled, or one timer fired. This ends a partition's batch when its time is up, and finds the
 * step to blame when it fails.
 */
export class Steps {
  private count = 0;
  private deadline = Infinity;
  private latest: StepSource | null = null;
  private inStep = false;
  /** After a failure that no one step threw, batches are kept this small until that batch's steps have committed. */
  private limit = Infinity;
  private limitedSteps = 0;

  constructor(
    private readonly clock: Clock,
    /** The service and the partition, so that no two partitions' steps have one id. */
    private readonly owner: string,
    private readonly requests: Map<string, SetAsideRequest>,
  ) {}

  /** `deadline` is a time of `clock.elapsed`. */
  beginBatch(deadline: number): void {
    this.count = 0;
    this.deadline = deadline;
    this.latest = null;
    this.inStep = false;
  }

  /** Puts the deadline off, if it is nearer than that. */
  allow(ms: number): void {
    this.deadline = Math.max(this.deadline, this.clock.elapsed() + ms);
  }

  /** Ask before each step. A source's first step in a batch needs no time, so that a slow source starves no other. */
  hasRoom(source: StepSource): boolean {
    if (this.count >= this.limit) return false;
    return (
      source !== this.latest || this.count % STEPS_BETWEEN_CLOCK_READS !== 0 || this.clock.elapsed() < this.deadline
    );
  }

  /** Begins a step. If an operator has set it aside, returns that request, and the step must not be run. */
  begin(source: StepSource): SetAsideRequest | undefined {
    this.count++;
    this.latest = source;
    this.inStep = true;
    return this.requests.size === 0 ? undefined : this.requests.get(this.culprit()?.id ?? '');
  }

  end(): void {
    this.inStep = false;
  }

  /** Call once a batch in which this was set aside has committed. */
  forget({ id }: SetAsideRequest): void {
    this.requests.delete(id);
  }

  committed(): void {
    this.limitedSteps -= this.count;
    if (this.limitedSteps <= 0) this.limit = Infinity;
  }

  /**
   * Rows and output are encoded when the batch ends, so one that is too large, say, points at no step. Returns true
   * if the batch should be tried again, at half the size; otherwise `culprit` is the answer.
   */
  narrow(): boolean {
    if (this.inStep || this.count <= 1 || this.limit === 1) return false;
    this.limit = Math.ceil(Math.min(this.count, this.limit) / 2);
    this.limitedSteps = this.count;
    return true;
  }

  /** The batch's latest step, if it has had any. */
  culprit(): Culprit | null {
    const step = this.latest?.latestStep();
    return step ? { ...step, id: crc32c(`${this.owner} ${step.description}`).toString(16).padStart(8, '0') } : null;
  }
}

/** The cause on the dead letter of what was set aside. */
export function setAsideCause({ by, reason }: SetAsideRequest, source: StepSource): string {
  return `${LOSS_CAUSES.setAside}: ${source.latestStep().description}, by ${by}: ${reason}`;
}
