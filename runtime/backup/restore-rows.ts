import assert from 'node:assert';
import type { Writer } from '../log/log';
import { partitionFor } from '../log/partitioner';
import { type Range, rangesOf } from '../log/ranges';
import { Writes } from '../log/writes';
import { NO_PROGRESS, PROGRESS_KEY, progressTable } from '../processor/bookkeeping';
import type { Connection } from '../service';
import { JournalWriter } from '../store/journal-writer';
import type { Table } from '../table';
import { journalTopic, type Topic } from '../topic';
import { type BackupReader, eachItem } from './frames';
import { isRestored } from './origin';
import { readValues } from './public-topics';
import { byKeyPart, type Destination, moving, type Relocation } from './relocation';
import type { Stateful } from './save-rows';

const ROWS_PER_COMMIT = 10_000;

/** The deployment that is being filled, and the writer that fills it. */
export type Target<S> = Pick<Destination<S>, 'settings' | 'partitions' | 'takenAt'> &
  Readonly<{
    connection: Connection;
    writer: Writer;
    /** What the public topics held when the backup was taken. Format 1 does not say. */
    output: readonly Range[];
  }>;

type Row = readonly [table: Table<unknown>, key: string, row: unknown];

/** Writes one service's journals. A second run replaces each row with itself. */
export async function restoreRows<S>(file: BackupReader, service: Stateful<S>, target: Target<S>): Promise<void> {
  const journals = new Journals(service, target);
  const relocation = await relocationOf(service, journals);
  // Ids that are made from now on must differ from those in the backup, whichever partition made them.
  let sequence = 0;
  const progress = moving(progressTable, {
    study(_key, row): void {
      sequence = Math.max(sequence, row.sequence);
    },
  });
  const moves = new Map([progress, ...relocation.moves].map((move) => [move.table.name, move]));
  for (const step of ['study', 'move'] as const) {
    for (const frame of file.frames()) {
      const { label } = frame;
      const move = label.kind === 'rows' && label.service === service.name ? moves.get(label.table) : undefined;
      if (label.kind !== 'rows' || !move?.[step]) continue;
      eachItem(frame, (input) =>
        move[step]?.(input.text(), move.table.codec.read(input, file.formatLevel), label.partition),
      );
      await journals.commit();
    }
  }
  while (relocation.addMore?.()) if (journals.waiting >= ROWS_PER_COMMIT) await journals.commit();
  relocation.finish?.();

  // Whatever an inbox still holds was sent after the backup, by state that has now been replaced.
  const { inboxes } = service.processor;
  const ends = await Promise.all(inboxes.map(({ name }) => rangesOf(target.connection, [name])));
  for (let partition = 0; partition < journals.partitions; partition++) {
    const offsets = ends.map((inbox) => inbox[partition]?.end ?? 0);
    journals.putIn(progressTable, partition, PROGRESS_KEY, { ...NO_PROGRESS, sequence, offsets });
  }
  await journals.commit();
}

async function relocationOf<S>(service: Stateful<S>, to: Destination<S>): Promise<Relocation> {
  const { tables, relocate } = service.processor;
  const relocation = (await relocate?.(to)) ?? { moves: [] };
  if (!isPartitioned(service)) {
    const rest = tables.filter((table) => !relocation.moves.some((move) => move.table === table));
    return { ...relocation, moves: [...relocation.moves, ...rest.map((table) => byKeyPart(to, table))] };
  }
  for (const table of tables) {
    const moves = relocation.moves.filter((move) => move.table === table).length;
    assert(moves === 1, `${service.name} must say once, in its relocate, how the table ${table.name} moves`);
  }
  return relocation;
}

function isPartitioned<S>({ processor }: Stateful<S>): boolean {
  return processor.inboxes.some(({ partitions }) => partitions !== 'one');
}

class Journals<S> implements Destination<S> {
  readonly connection: Connection;
  readonly settings: S;
  readonly partitions: number;
  readonly takenAt: number;
  waiting = 0;
  private rows: Row[][] = [];

  constructor(
    private readonly service: Stateful<S>,
    private readonly target: Target<S>,
  ) {
    this.connection = target.connection;
    this.settings = target.settings;
    this.takenAt = target.takenAt;
    this.partitions = isPartitioned(service) ? target.partitions : 1;
  }

  async *publishedSince<T>(topic: Topic<T>): AsyncGenerator<T> {
    const { connection, output, takenAt } = this.target;
    for (const now of await rangesOf(connection, [topic.name])) {
      const then = output.find(
        (at) => at.topic === now.topic && at.topicId === now.topicId && at.partition === now.partition,
      );
      const range = { ...now, start: Math.max(now.start, then?.end ?? 0) };
      for await (const { value, record } of readValues(connection, topic, [range])) {
        if (!isRestored(record) && (then || record.timestamp > takenAt)) yield value;
      }
    }
  }

  put<T>(table: Table<T>, owner: string, key: string, row: T): number {
    const partition = partitionFor(owner, this.partitions);
    this.putIn(table, partition, key, row);
    return partition;
  }

  putIn<T>(table: Table<T>, partition: number, key: string, row: T): void {
    this.rows[partition] ??= [];
    this.rows[partition].push([table, key, row]);
    this.waiting++;
  }

  async commit(): Promise<void> {
    if (this.waiting === 0) return;
    const writes = new Writes();
    this.rows.forEach((rows, partition) => {
      const journal = new JournalWriter();
      for (const [table, key, row] of rows) journal.put(table, key, row);
      const records = writes.to(journalTopic(this.service.name, 'fixed').name, partition);
      for (const { table, value } of journal.finish()) records.add(table, value);
    });
    this.rows = [];
    this.waiting = 0;
    await this.target.writer.commit(writes.list());
  }
}
