import { hasCode, messageOf, unavailable } from '../errors';
import type { Cursor } from '../log/log';
import { requireTopic } from '../log/partitions';
import { Truncation } from '../log/truncation';
import type { Answer } from '../query';
import type { Consumer, PartitionPage } from '../service';
import { backoffMs } from '../time/backoff';
import { sleep, Wakeup } from '../time/clock';
import { ConsumerStandbys } from './consumer-standbys';
import { HandOver } from './hand-over';
import { type Loss, Positions, RECREATED, WAY_OUT } from './positions';
import type { ConsumerEnvironment, Stage, StandbyStatus } from './stage';

/** How soon a topic that has grown, or been recreated, is noticed. */
const DESCRIBE_EVERY_MS = 10_000;
/** Once a round has this many records, other stages get their turn. */
const ROUND_RECORDS = 4000;
/** Decompressed bytes count as records too, so that a round never holds a huge batch from every partition. */
const BYTES_PER_RECORD = 4096;

/** A partition that has halted has no cursor, and the cause as its `loss`. */
type Reading = Readonly<{ topicId: string; cursor: Cursor | null; loss: string | null }>;

/** Reads one topic at least once for a relay, a projection or a sender, and keeps the group's offsets. */
export class ConsumerStage implements Stage {
  private readonly wakeup: Wakeup;
  /** In the order in which they get their next turn. */
  private readonly readings = new Map<number, Reading>();
  private readonly handOver = new HandOver();
  private readonly positions: Positions;
  private readonly standbys: ConsumerStandbys;
  readonly hasState: boolean;
  private describedAt = -Infinity;
  private opened = true;
  private outage: string | null = null;
  /** Aborts when a task is taken away, so that a retry cannot hold up a rebalance. */
  private interrupt = new AbortController();
  private stopped = false;
  private readonly topic: string;

  constructor(
    private readonly consumer: Consumer,
    private readonly env: ConsumerEnvironment,
  ) {
    this.wakeup = new Wakeup(env.clock);
    this.topic = consumer.topic.name;
    this.positions = new Positions(consumer, env, (partition) => this.isStandby(partition));
    this.standbys = new ConsumerStandbys(env, this.topic);
    this.hasState = consumer.standby === true;
    const labels = { service: env.service, topic: this.topic };
    for (const meter of [env.meters.messages, env.meters.deadLetters, env.meters.halted]) meter.inc(labels, 0);
  }

  get notReadyReason(): string | null {
    const halted = this.halted();
    const [first] = halted.values();
    if (first) return `${this.topic} has lost input in partitions ${[...halted.keys()].join(', ')}: ${first}`;
    return this.outage ?? (this.opened ? null : `opening ${this.topic}`);
  }

  standbyStatus(task: number): StandbyStatus {
    return this.standbys.statusOf(task);
  }

  assign(tasks: readonly number[], standbys: readonly number[] = []): Promise<void> {
    const released = this.handOver.assign(tasks);
    if (this.hasState) this.standbys.tasks = standbys;
    this.opened = false;
    this.wakeup.trigger();
    if (this.handOver.pending) this.interrupt.abort();
    return released;
  }

  stop(): void {
    this.stopped = true;
    this.interrupt.abort();
    this.wakeup.trigger();
  }

  async run(): Promise<void> {
    let failures = 0;
    while (!this.stopped) {
      this.closeWhere((partition) => !this.isWanted(partition));
      const held = this.handOver.tasks;
      if (this.handOver.pending) await this.positions.handOver((partition) => this.owns(partition));
      this.handOver.holdsOnly(held);
      if (held !== this.handOver.tasks) continue;
      if (this.interrupt.signal.aborted) this.interrupt = new AbortController();
      const { signal } = this.interrupt;
      try {
        if (!this.opened || this.env.clock.elapsed() - this.describedAt >= DESCRIBE_EVERY_MS) await this.open();
        const pages = this.take();
        if (pages.length > 0) await this.handle(pages, signal);
        await this.standbys.review();
        failures = 0;
        this.outage = null;
        await (pages.length > 0 ? sleep(this.env.clock, 0) : this.wakeup.wait(DESCRIBE_EVERY_MS));
      } catch (error) {
        await this.pause(error, ++failures, signal);
      }
    }
    this.closeWhere(() => true);
    this.positions.close();
    this.handOver.holdsOnly([]);
  }

  async withAnswers<R>(partition: number, use: (answers: readonly Answer[]) => R): Promise<R> {
    if (!this.consumer.answers) return use([]);
    const loss = this.readings.get(partition)?.loss;
    if (loss) throw unavailable(`${this.topic} partition ${partition} has halted: ${loss}${WAY_OUT}`);
    if (this.readings.has(partition) && !this.isStandby(partition)) return use(this.consumer.answers(partition));
    throw unavailable(`${this.env.service} partition ${partition} is moving between replicas`);
  }

  async measure(): Promise<void> {
    this.env.meters.halted.set({ service: this.env.service, topic: this.topic }, this.halted().size);
  }

  private owns(partition: number): boolean {
    return this.handOver.tasks.includes(partition % this.env.tasks);
  }

  /** True too of one that has just been taken away, and whose last pages are in hand. */
  private isStandby(partition: number): boolean {
    return this.hasState && !this.owns(partition);
  }

  private isWanted(partition: number): boolean {
    if (this.owns(partition)) return true;
    return this.standbys.tasks.includes(partition) && !this.readings.get(partition)?.loss;
  }

  /** The cause for each partition that has halted. */
  private halted(): Map<number, string> {
    return new Map([...this.readings].flatMap(([partition, { loss }]) => (loss === null ? [] : [[partition, loss]])));
  }

  private async open(): Promise<void> {
    const { tasks } = this.handOver;
    const info = await requireTopic(this.env.log, this.topic);
    for (const [partition, { cursor, topicId }] of this.readings) {
      if (cursor && topicId !== info.id) this.lose(partition, { cause: RECREATED, topicId, resumeAt: 0 });
      else if (!this.opened) this.positions.takeOver(partition);
    }
    const all = Array.from({ length: info.partitions }, (_, partition) => partition);
    const missing = all.filter((partition) => this.isWanted(partition) && !this.readings.has(partition));
    if (missing.length > 0) await this.follow(missing, info.id);
    this.describedAt = this.env.clock.elapsed();
    this.opened = tasks === this.handOver.tasks;
  }

  private async follow(partitions: readonly number[], topicId: string): Promise<void> {
    for (const { partition, ...start } of await this.positions.starts(partitions, topicId)) {
      if ('loss' in start) {
        this.halt(partition, start.loss);
        continue;
      }
      const cursor = this.env.log.follow({ topic: this.topic, partition, ...start.position }, this.wakeup.trigger, 0);
      this.readings.set(partition, { topicId, cursor, loss: null });
      this.positions.reached(partition, topicId, start.position);
      this.standbys.reached(partition, start.position.offset);
    }
  }

  private take(): PartitionPage[] {
    const pages: PartitionPage[] = [];
    let count = 0;
    for (const [partition, reading] of [...this.readings]) {
      if (count >= ROUND_RECORDS) break;
      try {
        const page = reading.cursor?.take();
        if (!page) continue;
        const { topicId } = reading;
        const reached = (offset: number): void =>
          this.positions.reached(partition, topicId, { offset, epoch: page.epoch });
        pages.push({ ...page, partition, topicId, reached });
        count += page.records.length + (page.records.at(-1)?.bytes.length ?? 0) / BYTES_PER_RECORD;
        this.readings.delete(partition);
        this.readings.set(partition, reading);
      } catch (error) {
        if (!hasCode(error, 'out_of_range')) throw error;
        const resumeAt = error instanceof Truncation ? error.intactUpTo : 0;
        this.lose(partition, { cause: error.message, topicId: reading.topicId, resumeAt });
      }
    }
    return pages;
  }

  private async handle(pages: readonly PartitionPage[], signal: AbortSignal): Promise<void> {
    const { service, meters, clock } = this.env;
    for (let failures = 1; ; failures++) {
      try {
        await this.consumer.handle(pages, signal);
        break;
      } catch (error) {
        if (hasCode(error, 'out_of_range')) {
          for (const { partition, topicId } of pages)
            this.halt(partition, { cause: error.message, topicId, resumeAt: 0 });
          return;
        }
        await this.pause(error, failures, signal);
        if (!signal.aborted) continue;
        // The pages were taken and not handled, so their partitions start again from the last stored offset.
        return this.reopen(pages.map(({ partition }) => partition));
      }
    }
    for (const { partition, next, records, reached } of pages) {
      reached(next);
      this.standbys.reached(partition, next);
      if (!this.isStandby(partition)) meters.messages.inc({ service, topic: this.topic }, records.length);
    }
    meters.lastProcessed.set({ service }, clock.now() / 1000);
  }

  private async pause(error: unknown, failures: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted && (error === signal.reason || hasCode(error, 'unavailable'))) return;
    if (!hasCode(error, 'unavailable')) throw error;
    this.outage = messageOf(error);
    this.env.meters.recoveries.inc({ service: this.env.service, reason: error.code });
    this.env.logger.warn({ topic: this.topic, reason: this.outage }, 'paused; trying again');
    await sleep(this.env.clock, backoffMs(failures), signal);
  }

  /** The log no longer has what this stage was about to read, or has read. */
  private lose(partition: number, loss: Loss): void {
    if (this.env.acceptLostInput) {
      this.positions.accept(partition, loss);
      this.reopen([partition]);
    } else this.halt(partition, loss);
  }

  private halt(partition: number, loss: Loss): void {
    const { topicId, cause } = loss;
    this.readings.get(partition)?.cursor?.close();
    this.readings.set(partition, { topicId, cursor: null, loss: cause });
    if (this.isStandby(partition)) {
      // Only an owner halts a partition. This one is opened again with the next look at the topic.
      this.standbys.failed(partition, cause);
      this.closeWhere((each) => each === partition);
      return;
    }
    this.positions.halt(partition, loss);
    this.env.logger.error({ topic: this.topic, partition, reason: cause }, `halted, as input may be lost${WAY_OUT}`);
  }

  private reopen(partitions: readonly number[]): void {
    this.closeWhere((partition) => partitions.includes(partition));
    this.opened = false;
    this.wakeup.trigger();
  }

  private closeWhere(unwanted: (partition: number) => boolean): void {
    for (const [partition, { cursor }] of this.readings) {
      if (!unwanted(partition)) continue;
      cursor?.close();
      this.readings.delete(partition);
      this.standbys.closed(partition);
      this.consumer.release?.(partition);
    }
  }
}
