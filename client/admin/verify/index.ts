import { PackReader } from '../../../runtime/codec/pack';
import { hasCode } from '../../../runtime/errors';
import type { Bounds } from '../../../runtime/log/log';
import { partitionsOf } from '../../../runtime/log/partitions';
import { readRange } from '../../../runtime/log/read';
import type { Connection } from '../../../runtime/service';
import { sleep } from '../../../runtime/time/clock';
import { stockQuery } from '../../../schemas/queries/ledger';
import { ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { availability } from '../../../schemas/topics/outbound';
import { HOUR_MS } from '../../../schemas/values';
import { stockInPartition } from '../../queries/stock';
import { readLosses } from '../losses';
import { publishedSettings } from '../settings';
import { describeHalted, readHalted } from '../status';
import { Audit, type Difference } from './audit';

const MAX_LISTED = 1000;
/** How long the live state may take to show a commit that is already in the log. */
const COMMIT_TIMEOUT_MS = 15_000;
const POLL_MS = 100;
/** The broker's clock decides what is compacted, and may be ahead of ours. */
const CLOCK_SKEW_MS = HOUR_MS;

export type Verdict = {
  skus: number;
  entries: number;
  /** Availability messages. */
  messages: number;
  differenceCount: number;
  /** The first thousand. */
  differences: Difference[];
};

/** Where a topic's partition ended before the live state was read, and where it began and ended afterwards. */
type Range = Bounds & Readonly<{ topic: string; earlyEnd: number }>;

/** Rebuilds every SKU from the ledger's entries, and compares it with the live state and the availability topics. */
export async function verify(connection: Connection): Promise<Verdict> {
  const channels = (await publishedSettings(connection)).channels.map(({ name }) => name);
  const verdict: Verdict = { skus: 0, entries: 0, messages: 0, differenceCount: 0, differences: [] };
  const halted = await readHalted(connection);
  for (const at of halted) addDifference(verdict, { sku: null, check: 'halted', message: describeHalted(at) });
  for (const { message } of await readLosses(connection)) addDifference(verdict, { sku: null, check: 'lost', message });
  const partitions = await partitionsOf(connection.log, ledgerChanges.name);
  for (let partition = 0; partition < partitions; partition++) {
    // A halted partition answers no queries.
    if (halted.some((at) => at.service === stockQuery.service && at.partition === partition)) continue;
    await new PartitionCheck(connection, partition, channels, verdict).run();
  }
  return verdict;
}

function addDifference(verdict: Verdict, difference: Difference): void {
  if (++verdict.differenceCount <= MAX_LISTED) verdict.differences.push(difference);
}

class PartitionCheck {
  private readonly audits = new Map<string, Audit>();

  constructor(
    private readonly connection: Connection,
    private readonly partition: number,
    private readonly channels: readonly string[],
    private readonly verdict: Verdict,
  ) {}

  async run(): Promise<void> {
    const { connection, partition, channels } = this;
    const topics = [ledgerChanges, ...channels.map(availability)].map(({ name }) => ({ topic: name, partition }));
    const before = await connection.log.bounds(topics);
    for await (const views of stockInPartition(connection, partition, true)) {
      for (const view of views) this.audits.set(view.sku, new Audit(view.sku, view, this.report));
    }
    // The live state shows only what has committed, so all that it stands for lies within these bounds.
    const after = await connection.log.bounds(topics);
    for (const [index, { topic }] of topics.entries()) {
      const range = { topic, start: 0, end: 0, ...after[index], earlyEnd: before[index]?.end ?? 0 };
      const channel = channels[index - 1];
      await (channel === undefined ? this.readEntries(range) : this.readAvailability(channel, range));
    }
    for (const audit of this.audits.values()) audit.finish(channels);
    await this.awaitCommits();
    this.verdict.skus += this.audits.size;
  }

  private async readEntries(range: Range): Promise<void> {
    for await (const { records } of this.read(range)) {
      for (const record of records) {
        for (const pack = new PackReader(ledgerChanges.codec, record); !pack.done; this.verdict.entries++) {
          const entry = pack.next();
          this.auditOf(entry.sku).addEntry(entry, record.offset < range.earlyEnd);
        }
      }
    }
  }

  private async readAvailability(channel: string, range: Range): Promise<void> {
    const topic = availability(channel);
    const decoder = this.connection.wire.decoder(topic);
    // Compaction removes a record only for a later one that has itself outlived the lag.
    const compactableBefore =
      this.connection.clock.now() - Number(topic.config['min.compaction.lag.ms']) + CLOCK_SKEW_MS;
    for await (const { records } of this.read(range)) {
      await decoder.prepare(records);
      for (const record of records) {
        try {
          const sent = decoder.decode(record);
          const placing = { early: record.offset < range.earlyEnd, compactable: record.timestamp < compactableBefore };
          this.auditOf(sent.sku).addAvailability(channel, sent, placing);
        } catch (error) {
          if (!hasCode(error, 'bad_record')) throw error;
          const message = `${topic.name}/${this.partition} at offset ${record.offset}: ${error.message}`;
          this.report({ sku: null, check: 'record', message });
        }
      }
      this.verdict.messages += records.length;
    }
  }

  private async awaitCommits(): Promise<void> {
    const { clock, queries } = this.connection;
    const deadline = clock.elapsed() + COMMIT_TIMEOUT_MS;
    for (const audit of this.audits.values()) {
      let missing = audit.missingFrom();
      while (missing.length > 0) {
        missing = audit.missingFrom(await queries.askPartition(stockQuery, this.partition, { sku: audit.sku }));
        if (missing.length === 0 || clock.elapsed() >= deadline) break;
        await sleep(clock, POLL_MS);
      }
      missing.forEach(this.report);
    }
  }

  private read({ topic, start, end }: Range): ReturnType<typeof readRange> {
    return readRange(this.connection, { topic, partition: this.partition, offset: start }, end);
  }

  private auditOf(sku: string): Audit {
    const audit = this.audits.get(sku) ?? new Audit(sku, null, this.report);
    this.audits.set(sku, audit);
    return audit;
  }

  private readonly report = (difference: Difference): void => addDifference(this.verdict, difference);
}
