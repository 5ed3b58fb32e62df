import { StocklineError } from '../errors';
import type { LogAccess } from '../log/log';
import type { Range } from '../log/ranges';
import { BOOKKEEPING, progressTable } from '../processor/bookkeeping';
import { Replay } from '../processor/replay';
import type { Processor, Service } from '../service';
import { RowCache } from '../store/row-cache';
import { Store } from '../store/store';
import type { StoredTable } from '../store/stored-table';
import { scanAll, type Table } from '../table';
import { type BackupWriter, Section } from './frames';

const CACHE_BYTES = 64 * 2 ** 20;
const PAGE_ROWS = 500;

export type Stateful<S> = Readonly<{ name: string; processor: Processor<S, unknown> }>;

export function statefulOf<S>(services: readonly Service<S>[]): Stateful<S>[] {
  return services.flatMap(({ name, processor }) => (processor ? [{ name, processor }] : []));
}

/** Replays one partition's closed topic and journal into a file at `scratchPath`, and saves the rows that have not expired by `now`. */
export async function saveRows<S>(
  file: BackupWriter,
  source: LogAccess,
  { name: service, processor }: Stateful<S>,
  { topic, partition, ...journal }: Range,
  { closed, scratchPath, now }: Readonly<{ closed: Range | undefined; scratchPath: string; now: number }>,
): Promise<void> {
  const cache = new RowCache(CACHE_BYTES);
  const tables = [...BOOKKEEPING, ...processor.tables];
  const store = Store.create({ path: scratchPath, journalId: topic, journalStart: journal.start, tables, cache });
  try {
    const replay = new Replay({ ...source, cache }, store, { topic, partition });
    if (closed && replay.needsClosed) await replay.readClosed(closed, journal.topicId);
    await replay.upTo(journal.end);
    replay.checkHead(processor);
    if (replay.progress?.unsent) {
      const problem = `${service} stopped before it could send its last messages; start it, and try again`;
      throw new StocklineError('out_of_range', problem);
    }
    const kept: Table<unknown>[] = [progressTable, ...processor.tables];
    for (const table of kept) {
      const section = new Section(file, { kind: 'rows', service, table: table.name, partition });
      for (const [key, row] of allRows(store.table(table), now)) {
        const out = section.next();
        out.text(key);
        table.codec.write(out, row);
      }
      section.end();
    }
    store.check();
  } finally {
    store.close({ discard: true });
  }
}

function* allRows<T>(stored: StoredTable<T>, now: number): Generator<[key: string, row: T]> {
  yield* scanAll({ scan: (range) => stored.scan(range, now) }, '', PAGE_ROWS);
  for (const key of stored.closedKeys()) {
    const row = stored.get(key, now);
    if (row !== undefined) yield [key, row];
  }
}
