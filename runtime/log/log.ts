import type { Clock } from '../time/clock';
import type { Page } from './log-record';
import type { Records } from './records';

export type { Page };

/**
 * A partitioned, transactional log: Kafka, or the embedded one. Topic, group and writer names are given without the
 * deployment's prefix, which the implementation adds.
 *
 * A call rides out a brief failure, such as a leader move, and then fails with `unavailable`. A missing topic or a
 * refused login is `misconfigured`.
 */
export interface Log {
  /** Leaves out the topics that do not exist. Never answered from a cache. */
  describe(topics: readonly string[]): Promise<Map<string, TopicInfo>>;
  /** Creates missing topics and corrects the settings of the others. Returns a sentence for each change. */
  ensureTopics(specs: readonly TopicSpec[], options: { dryRun: boolean }): Promise<string[]>;
  bounds(partitions: readonly TopicPartition[]): Promise<Bounds[]>;
  /** Durable once it resolves. Each partition's records arrive in order, but a retry may repeat a run of them. */
  append(writes: readonly Write[]): Promise<void>;
  /**
   * Reads committed records from an offset on. `onReady` is called whenever `take` has something new to say. A stage
   * gives its place in the pipeline as `stage`, from 0, and may then get records a few milliseconds late, in larger pages.
   */
  follow(from: ReadPosition, onReady: () => void, stage?: number): Cursor;
  /** Deletes the records before each position. */
  trim(before: readonly LogPosition[]): Promise<void>;
  /** Fences every earlier writer of that id. When it resolves, their open transaction is committed or aborted. */
  openWriter(id: string): Promise<Writer>;
  join(spec: GroupSpec): Membership;
  /** Empty while the group has no members, or is rebalancing, unless it is asked to wait until that is over. */
  members(group: string, options?: { waitUntilStable: boolean }): Promise<Member[]>;
  committedOffsets(group: string, partitions: readonly TopicPartition[]): Promise<(CommittedOffset | null)[]>;
  close(): Promise<void>;
}

/** All that is needed to use a log, and to wait for it. */
export type LogAccess = Readonly<{ log: Log; clock: Clock }>;

export type TopicPartition = Readonly<{ topic: string; partition: number }>;
export type LogPosition = TopicPartition & Readonly<{ offset: number }>;
/**
 * Where a reader resumes. An unclean election can remove a partition's newest records, and others then take their
 * offsets. `epoch`, the leader epoch of the record before the offset, lets a cursor notice that.
 */
export type ReadPosition = LogPosition & Readonly<{ epoch?: number }>;
export type Write = TopicPartition & Readonly<{ records: Records }>;

/** `id` differs between two topics that had the same name at different times. */
export type TopicInfo = Readonly<{ id: string; partitions: number }>;

/** `end` is the high watermark: it counts transaction markers and the records of open transactions. */
export type Bounds = Readonly<{ start: number; end: number }>;

export type TopicSpec = Readonly<{
  name: string;
  /** Used only when the topic is created. */
  partitions: number;
  /** Kafka topic settings, such as `retention.ms`. */
  config: Readonly<Record<string, string>>;
}>;

/** Reads ahead by a bounded number of bytes, so a reader that stops taking grows lag and not memory. */
export interface Cursor {
  /**
   * The next page, or null if none has arrived. A cursor waits out an outage by itself; it throws only what waiting
   * cannot cure: `out_of_range`, which may be a `Truncation`, or `misconfigured`.
   */
  take(): Page | null;
  close(): void;
}

export interface Writer {
  /**
   * Writes all or nothing, and returns the offset of each write's first record. No two writes name one partition, and
   * none is empty. After any failure the outcome is unknown, and this writer is finished.
   */
  commit(writes: readonly Write[]): Promise<number[]>;
}

/** A group's progress in one partition, with a short text as `metadata`. `epoch` is as in `ReadPosition`. */
export type CommittedOffset = Readonly<{ offset: number; metadata: string; epoch?: number }>;

/**
 * A group shares out `tasks`, numbered from 0. Partition i of every topic belongs to task i % tasks, so topics with
 * equal partition counts are co-partitioned. Assignment is balanced and sticky: a task moves only to even the load.
 */
export type GroupSpec = Readonly<{
  group: string;
  topics: readonly string[];
  tasks: number;
  /** Where this member answers queries. */
  address: string;
  /** The tasks whose state is on this member's disk, which it should get back if it can. */
  preferred: readonly number[];
  /** How many other members should keep a copy of each task's state. A member that has no state leaves it out. */
  standbyReplicas?: number;
  /**
   * Called with all of this member's tasks each time they may have changed, and with none when its session lapses or
   * it leaves. Calls never overlap. A task that moves from a live member is given to its new owner only after the old
   * owner's call has resolved; tasks that stay are never taken away in between. `standbys` are the tasks of others
   * that it should keep a copy of, the most urgent first.
   */
  onTasks(tasks: readonly number[], standbys: readonly number[]): Promise<void>;
}>;

export interface Membership {
  /** True once it has joined, and while its session is known to be alive. */
  readonly joined: boolean;
  /** Asks the group now whether this member still holds the tasks that it was last given. */
  confirm(): Promise<boolean>;
  /** Stores the group's progress. Fails with `unavailable` during a rebalance; the caller tries again later. */
  commitOffsets(progress: readonly (TopicPartition & CommittedOffset)[]): Promise<void>;
  /** Says which of its standbys are caught up. A task moves from a live member only to one of those. */
  reportCaughtUp(standbys: readonly number[]): void;
  leave(): Promise<void>;
}

/** `formatLevel` is the newest that the member's release reads. */
export type Member = Readonly<{ address: string; tasks: readonly number[]; formatLevel: number }>;
