import type { LogAccess } from '../log/log';
import { keyParts, type Table } from '../table';
import type { Topic } from '../topic';
import type { Wire } from '../wire/wire';

/** The deployment that a backup is being restored into. Its partition count may differ from the backup's. */
export interface Destination<S> {
  readonly connection: LogAccess & Readonly<{ wire: Wire }>;
  readonly settings: S;
  readonly partitions: number;
  /** When the backup was taken. */
  readonly takenAt: number;
  /**
   * What a public topic holds that was published after the backup. It is empty unless the topic has outlived the
   * damage, and then the input behind it is about to be applied a second time.
   */
  publishedSince<T>(topic: Topic<T>): AsyncIterable<T>;
  /** Stores a row in the partition that a message sent under `owner` would reach, and returns that partition. */
  put<T>(table: Table<T>, owner: string, key: string, row: T): number;
  putIn<T>(table: Table<T>, partition: number, key: string, row: T): void;
}

/** What becomes of one table's rows. `from` is the partition that a row had in the backup. */
export type Move<T> = Readonly<{
  table: Table<T>;
  /** Sees every row of the table before any row of the service is moved. */
  study?(key: string, row: T, from: number): void;
  move?(key: string, row: T, from: number): void;
}>;

/** How a processor's rows leave a backup. Each table needs exactly one move, unless there is only one partition. */
export type Relocation = Readonly<{
  moves: readonly Move<unknown>[];
  /** Stores some rows that the backup lacks, and is called until it returns false. */
  addMore?(): boolean;
  /** Stores what is kept by partition, such as totals. */
  finish?(): void;
}>;

/** Gives the functions the row type of their table. */
export function moving<T>(table: Table<T>, how: Omit<Move<T>, 'table'>): Move<unknown> {
  return { table, ...how };
}

/** For rows that move unchanged, and whose owner is one part of their key. */
export function byKeyPart<S>(to: Destination<S>, table: Table<unknown>, part = 0): Move<unknown> {
  return { table, move: (key, row) => to.put(table, keyParts(key)[part] ?? '', key, row) };
}

export function putEverywhere<S, T>(to: Destination<S>, table: Table<T>, key: string, row: T): void {
  for (let partition = 0; partition < to.partitions; partition++) to.putIn(table, partition, key, row);
}
