import { createHash } from 'node:crypto';
import { PackReader } from '../../runtime/codec/pack';
import type { LogAccess } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import type { LogRecord } from '../../runtime/log/record-batch';
import { type LedgerEntry, ledgerChanges } from '../../schemas/topics/ledger-entry';

/**
 * Names one partition's entries by what they say, because a restore changes offsets and uses a lost entry's number again.
 * Entries that say the same were booked together, and are told apart by their order.
 */
export class EntryIds {
  private bookedAt = Number.NaN;
  private alike = new Map<string, number>();

  /** For reading on from a record, which may be in the middle of what was booked together. */
  static async before(source: LogAccess, partition: number, record: LogRecord): Promise<EntryIds> {
    const [next] = entriesOf([record]);
    for (let reach = 4; ; reach *= 4) {
      const ids = new EntryIds();
      const from = { topic: ledgerChanges.name, partition, offset: Math.max(0, record.offset - reach) };
      let farEnough = from.offset === 0;
      for await (const { records } of readRange(source, from, record.offset)) {
        for (const entry of entriesOf(records)) {
          farEnough ||= entry.bookedAt !== next?.bookedAt;
          ids.next(entry);
        }
      }
      if (farEnough) return ids;
    }
  }

  /** What is hashed must never change, or every entry that is sent again would count twice. */
  next({
    sku,
    warehouse,
    channel,
    type,
    quantity,
    cause,
    reference,
    reason,
    occurredAt,
    bookedAt,
  }: LedgerEntry): string {
    if (bookedAt !== this.bookedAt) [this.bookedAt, this.alike] = [bookedAt, new Map()];
    const said = JSON.stringify([
      sku,
      warehouse,
      channel,
      type,
      quantity,
      cause,
      reference,
      reason,
      occurredAt,
      bookedAt,
    ]);
    const earlier = this.alike.get(said) ?? 0;
    this.alike.set(said, earlier + 1);
    return createHash('sha256').update(`${said}${earlier}`).digest('hex').slice(0, 32);
  }
}

export function* entriesOf(records: readonly LogRecord[]): Generator<LedgerEntry> {
  for (const record of records) {
    for (const pack = new PackReader(ledgerChanges.codec, record); !pack.done; ) yield pack.next();
  }
}
