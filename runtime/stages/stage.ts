import type { Logger } from 'pino';
import type { Meters } from '../hosting/meters';
import type { Membership } from '../log/log';
import type { Answer } from '../query';
import type { Environment } from '../service';
import type { SettingsReader } from '../settings/settings-reader';
import type { RowCache } from '../store/row-cache';
import type { TopicBase } from '../topic';
import type { OffsetCommitter } from './offset-committer';

export type Limits = Readonly<{
  /** The memory for recent rows, shared by all of a process's services. */
  cacheBytes: number;
  /** A partition's journal is not trimmed until this much of it could go. */
  minTrimBytes: number;
  /** Nor for this long after a standby has taken over, so that the last owner can come back and read on from its disk. */
  trimGraceMs: number;
  /** A smaller cache file is checked row by row about as quickly as its seal would be. */
  minSealBytes: number;
  /** The messages and outputs in one commit. */
  batchWork: number;
  /** A batch takes on no more once it has run this long, so that slow handlers hold up no heartbeat or query. */
  batchMs: number;
  /** How much a partition keeps for shared topics that are offline, before it takes no more input. */
  outboxBytes: number;
  /** The least time from the start of one commit to the start of the next, which bounds the broker's load. */
  commitGapMs: number;
  /** How many other replicas keep a copy of each partition, ready to take it over. */
  standbyReplicas: number;
}>;

export const DEFAULT_LIMITS: Limits = {
  cacheBytes: 96 * 2 ** 20,
  minTrimBytes: 16 * 2 ** 20,
  trimGraceMs: 300_000,
  minSealBytes: 4 * 2 ** 20,
  batchWork: 12_000,
  batchMs: 200,
  outboxBytes: 8 * 2 ** 20,
  commitGapMs: 7,
  standbyReplicas: 1,
};

/** What the host gives to the stages of one service. */
export type StageEnvironment<S> = Environment<S> &
  Readonly<{
    service: string;
    /** The number of tasks in the service's group. */
    tasks: number;
    settingsReader: SettingsReader<S>;
    /** The deployment's topics when the process started, by name. */
    topics: ReadonlyMap<string, TopicBase>;
    limits: Limits;
    cache: RowCache;
    meters: Meters;
    offsetCommitter: OffsetCommitter;
    membership(): Membership;
    /** Told of each processor partition that halts. */
    onHalt?(halt: Error): void;
    /** Call when a standby has caught up or fallen behind. */
    onStandbyChange(): void;
    uniqueId(): string;
    logger: Logger;
  }>;

/** What a consumer's stage needs of that. */
export type ConsumerEnvironment = Pick<
  StageEnvironment<unknown>,
  'log' | 'clock' | 'logger' | 'service' | 'tasks' | 'meters' | 'acceptLostInput'
> &
  Readonly<{ offsetCommitter: Pick<OffsetCommitter, 'report'>; onStandbyChange?(): void }>;

/** `problem` is why a standby cannot follow its partition, if it cannot. */
export type StandbyStatus = Readonly<{ caughtUp: boolean; problem: string | null }>;

/** A loop that works on whichever tasks its process holds. */
export interface Stage {
  /** Resolves after `stop`, and rejects only for a failure that must end the process. */
  run(): Promise<void>;
  /** Resolves once every task that is no longer listed has been let go. */
  assign(tasks: readonly number[], standbys?: readonly number[]): Promise<void>;
  /** Whether it has state to keep copies of. If not, it ignores standbys. */
  readonly hasState: boolean;
  standbyStatus(task: number): StandbyStatus;
  /** Why it is not working on all of its tasks, or null if it is. */
  readonly notReadyReason: string | null;
  /** Runs `use` on a partition's committed state. Throws `unavailable` if the partition is not being served here. */
  withAnswers<R>(partition: number, use: (answers: readonly Answer[]) => R): Promise<R>;
  measure(): Promise<void>;
  stop(): void;
}
