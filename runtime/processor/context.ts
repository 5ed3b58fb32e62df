import assert from 'node:assert';
import type { Context } from '../service';
import { MessageSender } from '../stages/message-sender';
import type { Origin } from '../stages/origin';
import type { Refusal } from '../stages/originals';
import { relayedFrom } from '../stages/relay-source';
import type { StageEnvironment } from '../stages/stage';
import type { Store } from '../store/store';
import type { Table } from '../table';
import { expiryTime, latestTime } from '../time/clock';
import type { PackedTopic, Topic } from '../topic';
import { Batch } from './batch';
import { BatchRows } from './batch-rows';

/** What a service's handlers see of their partition. */
export class PartitionContext<S> extends MessageSender implements Context<S> {
  settings: S;
  formatLevel: number;
  now = 0;
  latestTime = 0;
  expiryTime = 0;
  loggedAt = 0;
  /** The last number given to a message or an id. */
  sequence = 0;
  /** Messages handled and things written since the stage last reset it, by which it bounds a batch. */
  work = 0;
  /** Why the message being handled was refused. */
  refusal: string | null = null;
  forwarded: Origin | null = null;
  /** Replaced for each pack. */
  origin: () => Origin = () => assert.fail('no message is being handled');
  readonly tables = new Map<string, BatchRows<unknown>>();
  private open: Batch | null = null;
  /** Names this partition as a sender. A journal that is created anew numbers from 1 again, so its id is part of it. */
  private readonly source: string;

  constructor(
    private readonly env: StageEnvironment<S>,
    readonly partition: number,
    journalId: string,
    store: Store,
  ) {
    super(env.settingsReader.partitions);
    this.settings = env.settingsReader.current;
    this.formatLevel = env.settingsReader.formatLevel;
    this.setTime(env.clock.now());
    this.source = `${env.service}-${partition}-${journalId.replace(/\W/g, '').slice(-8)}`;
    for (const [name, stored] of store.tables) this.tables.set(name, new BatchRows(stored, this));
  }

  setTime(now: number): void {
    this.now = now;
    this.latestTime = Math.max(now, latestTime(this.env.clock));
    this.expiryTime = Math.min(now, expiryTime(this.env.clock));
    this.loggedAt = now;
  }

  get batch(): Batch {
    this.open ??= new Batch(this.partition, {
      source: this.source,
      settingsVersion: this.env.settingsReader.version,
      formatLevel: this.formatLevel,
    });
    return this.open;
  }

  takeBatch(): Batch {
    const { batch } = this;
    this.open = null;
    return batch;
  }

  rows<T>(table: Table<T>): BatchRows<T> {
    const rows = this.tables.get(table.name);
    if (!rows) assert.fail(`${this.env.service} does not list the table ${table.name}`);
    return rows as BatchRows<T>;
  }

  sendTo<M>(inbox: PackedTopic<M>, partition: number, message: M): void {
    this.work++;
    this.batch.messages.to(inbox, partition).add(message, ++this.sequence, this.loggedAt);
  }

  publish<T>(topic: Topic<T>, value: T): void {
    this.work++;
    const { published } = this.batch;
    const values = published.get(topic);
    if (values) values.push(value);
    else published.set(topic, [value]);
  }

  record<T>(topic: PackedTopic<T>, value: T): void {
    this.batch.recorded.to(topic, this.partition).add(value, 0, this.loggedAt);
  }

  emit<T>(topic: Topic<T>, value: T): void {
    this.work++;
    this.batch.emitted.push({ topic, partition: this.partitionOf(topic, topic.key(value) ?? ''), value });
  }

  refuse(cause: string): void {
    this.refusal ??= cause;
  }

  forwardedFrom(origin: Origin): void {
    this.forwarded = origin;
  }

  refuseFrom({ sender, ...source }: Origin, message: unknown, cause: string): void {
    this.deadLetter({ source, relayed: relayedFrom(sender), message, cause });
  }

  deadLetter(refusal: Refusal): void {
    const { meters, service } = this.env;
    this.batch.refusals.push(refusal);
    this.afterCommit(() => meters.deadLetters.inc({ service, topic: refusal.source.topic }));
  }

  countMessages(topic: string, count: number): void {
    const { meters, service } = this.env;
    this.afterCommit(() => meters.messages.inc({ service, topic }, count));
  }

  nextId(): string {
    return `${this.source}-${++this.sequence}`;
  }

  afterCommit(action: () => void): void {
    this.batch.afterCommit.push(action);
  }
}
