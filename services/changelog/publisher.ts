import { changeOf } from '../../domain/levels';
import { movementOf } from '../../domain/movements';
import type { Environment, Service } from '../../domain/service';
import { Records } from '../../runtime/log/record-batch';
import type { Consumer, PartitionPage } from '../../runtime/service';
import { ENTRIES_PUBLISHER, ledgerEntries } from '../../schemas/topics/ledger-entries';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { EntryIds, entriesOf } from './entry-ids';

/** Earlier history comes in large pages, which would otherwise hold up the thread. */
const WRITE_BYTES = 512 * 1024;

/** Copies the ledger's entries to their public topic, from the first that was ever booked. */
export const entriesPublisher: Service = { name: ENTRIES_PUBLISHER, consumers: (env) => [publisher(env)] };

function publisher(env: Environment): Consumer {
  const known = new Map<number, EntryIds>();

  async function publish({ partition, records, reached }: PartitionPage, signal: AbortSignal): Promise<void> {
    const [first] = records;
    if (!first) return;
    const ids = known.get(partition) ?? (await EntryIds.before(env, partition, first));
    known.set(partition, ids);
    const encoder = await env.wire.encoder(ledgerEntries);
    let out = new Records();
    for (const record of records) {
      for (const entry of entriesOf([record]))
        encoder.add(out, { id: ids.next(entry), ...entry, ...changeOf(entry), movement: movementOf(entry) });
      if (out.count === 0 || (out.byteLength < WRITE_BYTES && record !== records.at(-1))) continue;
      signal.throwIfAborted();
      await env.log.append([{ topic: ledgerEntries.name, partition, records: out }]);
      reached(record.offset + 1);
      out = new Records();
    }
  }

  return {
    topic: ledgerChanges,
    release: (partition) => known.delete(partition),
    async handle(pages, signal): Promise<void> {
      try {
        for (const page of pages) await publish(page, signal);
      } catch (error) {
        // All of the pages come again, and are then numbered afresh.
        known.clear();
        throw error;
      }
    },
  };
}
