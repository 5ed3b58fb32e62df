import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { Gauge, Metric } from 'prom-client';
import type { Destination, Relocation } from './backup/relocation';
import { FINISH_UPGRADE } from './codec/format-level';
import { badRecord } from './errors';
import type { Variables } from './hosting/variables';
import type { Log, Page, ReadPosition } from './log/log';
import type { Answer, QueryClient } from './query';
import type { Origin } from './stages/origin';
import type { Rows, Table } from './table';
import type { Clock } from './time/clock';
import type { PackedTopic, Topic, TopicBase } from './topic';
import type { Wire } from './wire/wire';

/** What a service is made of. `S` is the type of the settings, about which the runtime knows nothing. */
export type Service<S> = Readonly<{
  name: string;
  relays?: readonly Relay<S, unknown>[];
  processor?: Processor<S, unknown>;
  consumers?(env: Environment<S>): readonly Consumer[];
  /** Starts whatever is not a stage, such as an API. */
  start?(env: Environment<S>): Promise<Running>;
  /** Another service that runs beside this one, as a group of its own, for as long as the settings ask for it. */
  optional?: Readonly<{ service: Service<S>; isOn(settings: S): boolean }>;
  /** Made with `registers: []`; the host registers them. */
  metrics?: readonly Metric[];
  /** Reset before each scrape, and then added to by every partition's `measure`. */
  gauges?: readonly Gauge[];
}>;

export type HttpApi = Readonly<{
  /** Gets the requests that the runtime does not answer itself. */
  serve(request: IncomingMessage, response: ServerResponse): void;
  /** Why this request may not see the metrics or the not-ready reasons, or null if it may. */
  whyNotMonitor(request: IncomingMessage): string | null;
}>;

export type Running = Readonly<{
  api?: HttpApi;
  /** Null while it is ready. */
  notReadyReason?(): string | null;
  stop(): Promise<void>;
}>;

/** The way to one deployment. Commands use it as well as services. */
export type Connection = Readonly<{ log: Log; wire: Wire; clock: Clock; logger: Logger; queries: QueryClient }>;

export type Environment<S> = Connection &
  Readonly<{
    /** Where SQLite files go; null keeps them in memory. */
    dataDir: string | null;
    variables: Variables;
    /** Reads on past input that was lost, where the default is to halt. */
    acceptLostInput: boolean;
    /** The newest settings that this process has read. */
    settings(): S;
    /** The deployment's format level, as of those settings. */
    formatLevel(): number;
  }>;

/** A stateless stage: it checks each event of a public topic, and sends it on to the partition that owns it. */
export type Relay<S, E> = Readonly<{ topic: Topic<E>; route(event: E, context: MessageContext<S>): void }>;

export interface MessageContext<S> {
  readonly settings: S;
  /** The deployment's. A table, message or symbol that came with a higher level must not be written. */
  readonly formatLevel: number;
  /** When the outside input behind this message reached the log. It passes on to whatever is sent. */
  readonly loggedAt: number;
  /** Sends to the partition that owns the key. A message takes effect once, in order with its sender's others. */
  send<M>(inbox: PackedTopic<M>, key: string, message: NoInfer<M>): void;
  sendTo<M>(inbox: PackedTopic<M>, partition: number, message: NoInfer<M>): void;
  broadcast<M>(inbox: PackedTopic<M>, message: NoInfer<M>): void;
  /** Dead-letters the input record behind this message, once. It returns, and undoes nothing. */
  refuse(cause: string): void;
}

/** For input that only a higher format level can store. It is dead-lettered, and retried when the level is raised. */
export function requireFormat({ formatLevel }: MessageContext<unknown>, level: number): void {
  if (formatLevel < level) throw badRecord(`this needs format level ${level}; ${FINISH_UPGRADE}`);
}

/** A stage that owns rows by partition. Everything that a batch does commits together, or not at all. */
export type Processor<S, M> = Readonly<{
  /** Served in this order, so a full bulk inbox never delays a live one. */
  inboxes: readonly PackedTopic<M>[];
  tables: readonly Table<unknown>[];
  /** Called each time a partition has been restored. What it keeps in memory is dropped after any failure. */
  open(context: Context<S>): Handlers<M>;
  /**
   * Says which rows are missing, if the others show it. It is asked of a trimmed journal of format level 1, which cannot
   * itself tell a compaction's trim from a loss.
   */
  findMissingRows?(stored: <T>(table: Table<T>) => StoredRows<T>): string | null;
  /** Says where each table's rows go when a backup is restored. Only a processor with one partition may leave it out. */
  relocate?(to: Destination<S>): Relocation | Promise<Relocation>;
}>;

export type StoredRows<T> = Readonly<{ get(key: string, now: number): T | undefined; count(): number }>;

export interface Context<S> extends MessageContext<S> {
  readonly partition: number;
  /** The deployment's partition count, which is the number of answers to a broadcast. */
  readonly partitions: number;
  /** The booking time: the wall clock when this batch began. */
  readonly now: number;
  /** Only a date after this is surely in the future. It leads `now` while a jump of the clock is being checked. */
  readonly latestTime: number;
  /** The time by which rows expire. It trails `now` after the clock has leapt ahead. */
  readonly expiryTime: number;
  /** The handle stays valid for as long as the partition is open. */
  rows<T>(table: Table<T>): Rows<T>;
  /** Writes to this partition of one of the service's own topics, inside the commit: exactly once. */
  publish<T>(topic: Topic<T>, value: NoInfer<T>): void;
  /** The same, for a packed topic. */
  record<T>(topic: PackedTopic<T>, value: NoInfer<T>): void;
  /** Writes to a topic that others write too, after the commit. A crash may repeat it, byte for byte. */
  emit<T>(topic: Topic<T>, value: NoInfer<T>): void;
  /** That of the message being handled, for a verdict that comes later or in another partition. */
  origin(): Origin;
  /** Says that the message being handled was passed on, so that a refusal dead-letters the record that it came from. */
  forwardedFrom(origin: Origin): void;
  /** Dead-letters the record at an origin. The message stands in for it if it is no longer in its topic. */
  refuseFrom(origin: Origin, message: unknown, cause: string): void;
  /** An id that no other call in this deployment returns. */
  nextId(): string;
  /** For metrics, which must not count a batch that is lost. */
  afterCommit(action: () => void): void;
}

export type Handlers<M> = Readonly<{
  handle(message: M): void;
  /** Runs last in every batch that did anything, to merge the batch's output. */
  finish?(): void;
  /** Runs first after a restore, and again whenever the settings change. */
  onSettings?(): void;
  timers?: readonly Timer<unknown>[];
  /** They see only what has committed, and must not write. */
  answers?: readonly Answer[];
  /** Adds this partition's share to the service's gauges. */
  measure?(): void;
}>;

/**
 * Fires for each row whose `dueAt` has come, oldest first, in bounded batches. `fire` must move or clear the due time;
 * leaving it due means "go on in the next batch", which is how a sweep continues. A table has at most one timer.
 */
export type Timer<T> = Readonly<{
  table: Table<T>;
  /**
   * The timer waits until everything that these topics held when it fell due has been applied, stage by stage. So a
   * payment that is queued is read before its deadline fires, however far behind its service is.
   */
  after?: readonly (readonly TopicBase[])[];
  /** How long past its due time a row waits for `after`, before it fires with `caughtUp` false. */
  timeoutMs?: number;
  fire(key: string, row: T, caughtUp: boolean): void;
}>;

/** Gives `fire` the row type of its table. */
export function timer<T>(definition: Timer<T>): Timer<unknown> {
  return definition;
}

/** Gives `route` the event type of its topic. */
export function relay<S, E>(topic: Topic<E>, route: Relay<S, E>['route']): Relay<S, unknown> {
  return { topic, route };
}

/** A stage that reads a topic at least once, to copy it into SQLite or to act outside. A relay is one too. */
export type Consumer = Readonly<{
  topic: TopicBase;
  /**
   * A consumer that keeps its own position opens its data here, and returns that position, or null for the oldest
   * record. Without this, the group's offset is used. Throwing `out_of_range`, here or in `handle`, halts the partition.
   */
  acquire?(partition: number, topicId: string): Position | null;
  release?(partition: number): void;
  /**
   * Has other replicas read each partition too, so that their data is up to date when it moves to them. `handle` must
   * then change nothing but that data, and the topic must have the deployment's partition count.
   */
  standby?: true;
  /** Called again with the same pages, after a back-off, if it throws `unavailable`. */
  handle(pages: readonly PartitionPage[], signal: AbortSignal): Promise<void>;
  answers?(partition: number): readonly Answer[];
}>;

export type Position = Pick<ReadPosition, 'offset' | 'epoch'>;

export type PartitionPage = Page &
  Readonly<{
    partition: number;
    topicId: string;
    /** Says that the records before this offset are done with, so that a stop in mid-page does not repeat them. */
    reached(offset: number): void;
  }>;
