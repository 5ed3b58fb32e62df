import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Service } from '../../../domain/service';
import { codec } from '../../../runtime/codec/codec';
import { hasCode, StocklineError } from '../../../runtime/errors';
import { readRange } from '../../../runtime/log/read';
import type { LogRecord } from '../../../runtime/log/record-batch';
import { BOOKKEEPING, PROGRESS_KEY, progressTable } from '../../../runtime/processor/bookkeeping';
import { replay } from '../../../runtime/processor/journal';
import type { Connection } from '../../../runtime/service';
import { requirePublished } from '../../../runtime/settings/published-settings';
import { RowCache } from '../../../runtime/store/row-cache';
import { Store } from '../../../runtime/store/store';
import { scanAll, type Table } from '../../../runtime/table';
import { journalTopic } from '../../../runtime/topic';
import { formatTime } from '../../../runtime/wire/time';
import { PACKED_OUTPUTS } from '../../../schemas/topics';
import { notifications } from '../../../schemas/topics/outbound';
import { COPIED_TOPICS, copiedRecord, type Label, Section, type Stateful, type Summary, statefulOf } from './contents';
import { type Cut, type Range, takeCut } from './cut';
import { checkReplaceable, FileWriter } from './file';

const CACHE_BYTES = 64 * 2 ** 20;
const PAGE_ROWS = 500;
const ATTEMPTS = 3;

/** Writes the ledger and all state, as they were at one moment, to a file. `timeoutMs` bounds the wait for that moment. */
export async function backup(
  connection: Connection,
  services: readonly Service[],
  path: string,
  timeoutMs: number,
): Promise<Summary & Readonly<{ bytes: number }>> {
  await requirePublished(connection);
  checkReplaceable(path);
  const stateful = statefulOf(services);
  for (let attempt = 1; ; attempt++) {
    const file = new FileWriter<Label>(path);
    // The system's temporary directory is often memory, and a partition's rows may not fit there.
    const scratch = mkdtempSync(`${path}.scratch-`);
    try {
      const cut = await takeCut(connection, stateful, connection.clock.elapsed() + timeoutMs);
      await new Copier(connection, cut, file, scratch).copy(stateful);
      file.finish();
      const { takenAt, partitions } = cut.manifest;
      return { takenAt: formatTime(takenAt), partitions, bytes: file.bytes };
    } catch (error) {
      // The cut is of no use if a journal has since been trimmed past it, or shows that it was not at rest.
      if (attempt === ATTEMPTS || !hasCode(error, 'out_of_range')) throw error;
    } finally {
      file.close();
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}

class Copier {
  private readonly cache = new RowCache(CACHE_BYTES);

  constructor(
    private readonly connection: Connection,
    private readonly cut: Cut,
    private readonly file: FileWriter<Label>,
    private readonly scratch: string,
  ) {}

  /** The journals go first, because only they can be trimmed in the meantime. */
  async copy(services: readonly Stateful[]): Promise<void> {
    this.file.add({ kind: 'manifest', manifest: this.cut.manifest }, Buffer.alloc(0));
    for (const service of services) {
      for (const range of this.rangesOf(journalTopic(service.name, 'fixed').name)) await this.copyRows(service, range);
    }
    for (const { name: topic } of PACKED_OUTPUTS) {
      await this.copyTopic(topic, { kind: 'packs', topic }, (records, section) => {
        for (const { value, fault, offset } of records) {
          if (fault !== null || !value) throw new Error(`cannot read ${topic} at offset ${offset}: ${fault}`);
          section.next().bytes(value);
        }
      });
    }
    for (const { name: topic } of COPIED_TOPICS) {
      await this.copyTopic(topic, { kind: 'records', topic }, (records, section) => {
        for (const { key, value, headers } of records) {
          copiedRecord.write(section.next(), {
            key,
            value,
            headers: headers.map(([name, value]) => ({ name, value })),
          });
        }
      });
    }
    const [decoder, packed] = [this.connection.wire.decoder(notifications), codec(notifications.shape)];
    await this.copyTopic(notifications.name, { kind: 'notifications' }, async (records, section) => {
      await decoder.prepare(records);
      for (const record of records) packed.write(section.next(), decoder.decode(record));
    });
  }

  private async copyRows(
    { name: service, processor }: Stateful,
    { topic, partition, ...journal }: Range,
  ): Promise<void> {
    const { connection, cache } = this;
    const now = this.cut.manifest.takenAt;
    const tables = [...BOOKKEEPING, ...processor.tables];
    const store = Store.open({ path: join(this.scratch, 'rows.sqlite'), journalId: topic, journal, tables, cache });
    try {
      await replay({ ...connection, cache }, store, { topic, partition, offset: journal.start }, journal.end);
      if (store.table(progressTable).get(PROGRESS_KEY, now)?.unsent) {
        const problem = `${service} stopped before it could send its last messages; start it, and try again`;
        throw new StocklineError('out_of_range', problem);
      }
      const kept: Table<unknown>[] = [progressTable, ...processor.tables];
      for (const table of kept) {
        const section = new Section(this.file, { kind: 'rows', service, table: table.name, partition });
        const stored = store.table(table);
        for (const [key, row] of scanAll({ scan: (range) => stored.scan(range, now) }, PAGE_ROWS)) {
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

  private async copyTopic(
    name: string,
    label: Label,
    write: (records: readonly LogRecord[], section: Section) => void | Promise<void>,
  ): Promise<void> {
    const section = new Section(this.file, label);
    for (const { topic, partition, start, end } of this.rangesOf(name)) {
      for await (const { records } of readRange(this.connection, { topic, partition, offset: start }, end)) {
        await write(records, section);
      }
    }
    section.end();
  }

  private rangesOf(name: string): Range[] {
    return this.cut.ranges.filter(({ topic }) => topic === name);
  }
}
