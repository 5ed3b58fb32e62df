import { StocklineError } from '../errors';
import { withHalt } from '../stages/halt';
import type { StageEnvironment } from '../stages/stage';
import { groupOf, journalTopic } from '../topic';
import type { Halt } from './faults';

/** The query by which an operator sets a message or a timer aside. Any processor answers it. */
export const SET_ASIDE = 'setAside';
export type SetAsideRequest = Readonly<{ id: string; by: string; reason: string }>;

/**
 * The partitions of one processor that wait for an operator. Nothing here is stored: a partition's next owner meets the
 * same fault, and halts too. A request to set something aside lasts until the commit that carries it out.
 */
export class Halts<S> {
  private readonly halted = new Map<number, Halt>();
  private readonly unreported = new Set<number>();
  private readonly requests = new Map<number, Map<string, SetAsideRequest>>();
  private owned: readonly number[] = [];

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly inboxes: readonly string[],
    private readonly wake: () => void,
  ) {}

  get notReadyReason(): string | null {
    return [...this.halted.keys()].map((partition) => this.describe(partition)).join('; ') || null;
  }

  /** Null if the partition has not halted. */
  describe(partition: number): string | null {
    const halt = this.halted.get(partition);
    return halt ? `partition ${partition} has halted: ${halt.message}` : null;
  }

  add(partition: number, halt: Halt): void {
    if (!this.owned.includes(partition)) return;
    this.halted.set(partition, halt);
    this.unreported.add(partition);
    this.env.logger.error({ partition, topic: halt.topic, reason: halt.message, err: halt.cause }, 'halted');
    this.env.onHalt?.(halt);
    this.wake();
  }

  keepOnly(owned: readonly number[]): void {
    this.owned = owned;
    for (const byPartition of [this.halted, this.unreported, this.requests]) {
      for (const partition of byPartition.keys()) if (!owned.includes(partition)) byPartition.delete(partition);
    }
  }

  /** By their ids. */
  requestsFor(partition: number): Map<string, SetAsideRequest> {
    const requests = this.requests.get(partition) ?? new Map();
    this.requests.set(partition, requests);
    return requests;
  }

  /** The partition is restored again, and writes a dead letter in place of what failed. */
  setAside(partition: number, request: SetAsideRequest): void {
    if (this.requests.get(partition)?.has(request.id)) return;
    if (this.halted.get(partition)?.details.setAsideId !== request.id) {
      const problem = `${this.env.service} partition ${partition} is not halted at ${request.id} here; try again shortly`;
      throw new StocklineError('unavailable', problem);
    }
    this.requestsFor(partition).set(request.id, request);
    this.halted.delete(partition);
    this.env.logger.warn({ partition, ...request }, 'setting aside');
    this.wake();
  }

  /** Adds each new halt to the group's offsets. What they held is kept, because a restore checks the journal by it. */
  async report(): Promise<void> {
    const { log, service, offsetCommitter } = this.env;
    for (const partition of this.unreported) {
      const targets = this.inboxes.map((topic) => ({ topic, partition }));
      await offsetCommitter.flush();
      const stored = await log.committedOffsets(groupOf(service), targets);
      const halt = this.halted.get(partition);
      this.unreported.delete(partition);
      if (!halt) continue;
      for (const [index, target] of targets.entries()) {
        const { offset = 0, metadata = '' } = stored[index] ?? {};
        // The old offset would say that the records which have taken the lost ones' place had been read.
        const lost = halt.details.lostInput && halt.topic === target.topic;
        offsetCommitter.report({ ...target, offset: lost ? 0 : offset, metadata: withHalt(metadata, halt.message) });
      }
    }
  }

  measure(): void {
    const { meters, service } = this.env;
    const journal = journalTopic(service, 'fixed').name;
    // The closed topic is a part of the journal.
    const faults = [...this.halted.values()].map(({ topic }) => (this.inboxes.includes(topic) ? topic : journal));
    for (const topic of [...this.inboxes, journal]) {
      meters.halted.set({ service, topic }, faults.filter((fault) => fault === topic).length);
    }
  }
}
