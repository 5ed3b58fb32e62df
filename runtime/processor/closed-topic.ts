import { crc32c } from '@node-rs/crc32';
import { FORMAT_LEVEL } from '../codec/format-level';
import { checkFormat } from '../codec/pack';
import type { Bounds, Page, TopicPartition } from '../log/log';
import type { LogRecord } from '../log/record-batch';
import type { ClosedCopies } from './bookkeeping';
import { journalLoss } from './faults';
import { hashRecord } from './inbox';

// A service's closed topic has the closed rows that have been trimmed from its journal, in records like the journal's.
// Whoever reads a journal from its start reads this topic first, and a later entry replaces an earlier one.

/** A record's key names its journal too, because a restore from a backup begins a new one and leaves this topic. */
export function closedKey(table: string, journalId: string): string {
  return `${table} ${crc32c(journalId).toString(16)}`;
}

export type ClosedRecord = Readonly<{ table: string; record: LogRecord }>;

/** The records of a page that belong to the journal. */
export function closedRecordsOf({ records }: Page, at: TopicPartition, journalId: string): ClosedRecord[] {
  const suffix = closedKey('', journalId);
  return records.flatMap((record) => {
    if (record.fault !== null) throw journalLoss(at, `cannot be read at offset ${record.offset}: ${record.fault}`);
    const key = String(record.key);
    if (!key.endsWith(suffix)) return [];
    checkFormat(record, record.bytes[record.valueStart] ?? 0, FORMAT_LEVEL);
    return { table: key.slice(0, -suffix.length), record };
  });
}

/** What a new store has read of the closed topic, to be compared with what its journal says was written. */
export class ClosedReceipts {
  private readonly offsets: number[] = [];
  private readonly hashes: number[] = [];

  constructor(readonly at: TopicPartition) {}

  add(record: LogRecord): void {
    this.offsets.push(record.offset);
    this.hashes.push(hashRecord(record));
  }

  /** The first run that is not all here, and that a journal from `builtFrom` on does not have either. */
  findMissing({ runs }: ClosedCopies, builtFrom: number): Bounds | undefined {
    let next = 0;
    return runs.find(({ since, start, end, checksum }) => {
      let sum = 0;
      for (; (this.offsets[next] ?? Infinity) < end; next++) {
        if ((this.offsets[next] ?? 0) >= start) sum = (sum + (this.hashes[next] ?? 0)) | 0;
      }
      return since < builtFrom && sum !== checksum;
    });
  }
}
