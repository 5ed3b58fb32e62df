import { hasCode, messageOf, StocklineError } from '../errors';
import type { Cursor, TopicInfo } from '../log/log';
import { requireTopic } from '../log/partitions';
import type { Answer } from '../query';
import type { Consumer, PartitionPage } from '../service';
import { backoffMs } from '../time/backoff';
import { sleep, Wakeup } from '../time/clock';
import { groupOf } from '../topic';
import { HandOver } from './hand-over';
import type { Stage, StageEnvironment } from './stage';

/** How soon a topic that has grown, or been recreated, is noticed. */
const DESCRIBE_EVERY_MS = 10_000;
/** Once a round has this many records, other stages get their turn. */
const ROUND_RECORDS = 4000;

/** A partition whose cursor is null has halted. */
type Reading = { readonly topicId: string; cursor: Cursor | null };

/** Reads one topic at least once for a relay, a projection or a sender, and keeps the group's offsets. */
export class ConsumerStage<S> implements Stage {
  private readonly wakeup: Wakeup;
  /** In the order in which they get their next turn. */
  private readonly readings = new Map<number, Reading>();
  private readonly handOver = new HandOver();
  private describedAt = -Infinity;
  private opened = true;
  private outage: string | null = null;
  /** Aborts when a task is taken away, so that a retry cannot hold up a rebalance. */
  private interrupt = new AbortController();
  private stopped = false;
  private readonly topic: string;

  constructor(
    private readonly consumer: Consumer,
    private readonly env: StageEnvironment<S>,
  ) {
    this.wakeup = new Wakeup(env.clock);
    this.topic = consumer.topic.name;
    const labels = { service: env.service, topic: this.topic };
    for (const meter of [env.meters.messages, env.meters.deadLetters, env.meters.halted]) meter.inc(labels, 0);
  }

  get notReadyReason(): string | null {
    const halted = this.halted();
    if (halted.length > 0) return `${this.topic} has lost input in partitions ${halted.join(', ')}`;
    return this.outage ?? (this.opened ? null : `opening ${this.topic}`);
  }

  assign(tasks: readonly number[]): Promise<void> {
    const released = this.handOver.assign(tasks);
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
      this.closeWhere((partition) => !this.owns(partition));
      this.handOver.holdsOnly(this.handOver.tasks);
      if (this.interrupt.signal.aborted) this.interrupt = new AbortController();
      const { signal } = this.interrupt;
      try {
        if (!this.opened || this.env.clock.elapsed() - this.describedAt >= DESCRIBE_EVERY_MS) await this.open();
        const pages = this.take();
        if (pages.length > 0) await this.handle(pages, signal);
        failures = 0;
        this.outage = null;
        await (pages.length > 0 ? sleep(this.env.clock, 0) : this.wakeup.wait(DESCRIBE_EVERY_MS));
      } catch (error) {
        await this.pause(error, ++failures, signal);
      }
    }
    this.closeWhere(() => true);
    this.handOver.holdsOnly([]);
  }

  async withAnswers<R>(partition: number, use: (answers: readonly Answer[]) => R): Promise<R> {
    if (!this.consumer.answers) return use([]);
    if (this.readings.has(partition)) return use(this.consumer.answers(partition));
    throw new StocklineError('unavailable', `${this.env.service} partition ${partition} is moving between replicas`);
  }

  async measure(): Promise<void> {
    this.env.meters.halted.set({ service: this.env.service, topic: this.topic }, this.halted().length);
  }

  private owns(partition: number): boolean {
    return this.handOver.tasks.includes(partition % this.env.tasks);
  }

  private halted(): number[] {
    return [...this.readings].flatMap(([partition, { cursor }]) => (cursor ? [] : [partition]));
  }

  private async open(): Promise<void> {
    const { tasks } = this.handOver;
    const info = await requireTopic(this.env.log, this.topic);
    for (const [partition, { topicId }] of this.readings) {
      if (topicId !== info.id) this.halt(partition, 'the topic was deleted and created again');
    }
    const all = Array.from({ length: info.partitions }, (_, partition) => partition);
    const missing = all.filter((partition) => this.owns(partition) && !this.readings.has(partition));
    if (missing.length > 0) await this.follow(missing, info);
    this.describedAt = this.env.clock.elapsed();
    this.opened = tasks === this.handOver.tasks;
  }

  private async follow(partitions: readonly number[], { id }: TopicInfo): Promise<void> {
    const { log, service, acceptLostInput, offsetCommitter } = this.env;
    const targets = partitions.map((partition) => ({ topic: this.topic, partition }));
    const stored = await log.committedOffsets(groupOf(service), targets);
    const bounds = await log.bounds(targets);
    for (const [index, target] of targets.entries()) {
      const committed = stored[index];
      const { start = 0, end = 0 } = bounds[index] ?? {};
      const reading: Reading = { topicId: id, cursor: null };
      // An operator who resets the group's offsets with Kafka's own tool leaves no metadata.
      const recreated = !this.consumer.acquire && committed && committed.metadata !== '' && committed.metadata !== id;
      const wanted =
        this.consumer.acquire?.(target.partition, id) ??
        committed?.offset ??
        (this.consumer.topic.reader === null ? start : 0);
      const lost = recreated || wanted < start || wanted > end;
      this.readings.set(target.partition, reading);
      if (lost && !acceptLostInput) {
        this.halt(
          target.partition,
          `offset ${wanted} is next, but it holds ${recreated ? 'other records' : `${start} to ${end}`}`,
        );
        continue;
      }
      const offset = lost ? start : wanted;
      reading.cursor = log.follow({ ...target, offset }, this.wakeup.trigger, 0);
      offsetCommitter.report({ ...target, offset, metadata: id });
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
        pages.push({ partition, topicId: reading.topicId, records: page.records, next: page.next });
        count += page.records.length;
        this.readings.delete(partition);
        this.readings.set(partition, reading);
      } catch (error) {
        if (!hasCode(error, 'out_of_range')) throw error;
        this.halt(partition, error.message);
      }
    }
    return pages;
  }

  private async handle(pages: readonly PartitionPage[], signal: AbortSignal): Promise<void> {
    const { service, offsetCommitter, meters, clock } = this.env;
    for (let failures = 1; ; failures++) {
      try {
        await this.consumer.handle(pages, signal);
        break;
      } catch (error) {
        await this.pause(error, failures, signal);
        if (!signal.aborted) continue;
        // The pages were taken and not handled, so their partitions start again from the last stored offset.
        this.closeWhere((partition) => pages.some((page) => page.partition === partition));
        this.opened = false;
        return;
      }
    }
    for (const { partition, next, topicId, records } of pages) {
      offsetCommitter.report({ topic: this.topic, partition, offset: next, metadata: topicId });
      meters.messages.inc({ service, topic: this.topic }, records.length);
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

  private halt(partition: number, reason: string): void {
    const reading = this.readings.get(partition);
    reading?.cursor?.close();
    if (reading) reading.cursor = null;
    // Stored against a recreated topic, the old offset would say that its records had been read.
    this.env.offsetCommitter.forget((at) => at.topic === this.topic && at.partition === partition);
    this.env.logger.error(
      { topic: this.topic, partition, reason },
      'halted, because input may have been lost; restart with --accept-lost-input, and have it sent again',
    );
  }

  private closeWhere(unwanted: (partition: number) => boolean): void {
    for (const [partition, { cursor }] of this.readings) {
      if (!unwanted(partition)) continue;
      cursor?.close();
      this.readings.delete(partition);
      this.consumer.release?.(partition);
    }
  }
}
