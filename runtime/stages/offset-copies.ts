import type { Logger } from 'pino';
import { readableLevel } from '../codec/format-level';
import { messageOf } from '../errors';
import type { CommittedOffset, LogAccess, TopicPartition } from '../log/log';
import { readAll } from '../log/read';
import { Records } from '../log/record-batch';
import { groupOf, offsetsTopic } from '../topic';

// Kafka deletes the offsets of a group that has been empty for a week. A reader that then had no position could not
// tell input that it had read from input that it had lost, so it keeps a copy in a topic of its own.

const FORMAT = 2;
const COPY_AFTER_MS = 1000;

function keyOf(service: string, { topic, partition }: TopicPartition): string {
  return `${service}/${topic}/${partition}`;
}

/** A service's committed offsets, with the last copy in place of any that its group no longer has. */
export async function readProgress(
  source: LogAccess,
  service: string,
  partitions: readonly TopicPartition[],
): Promise<(CommittedOffset | null)[]> {
  const committed = await source.log.committedOffsets(groupOf(service), partitions);
  if (!committed.includes(null)) return committed;
  const newest = new Map<string, string>();
  for await (const { records } of readAll(source, offsetsTopic.name, 0)) {
    for (const { key, value } of records) newest.set(String(key), String(value));
  }
  return partitions.map((at, index) => committed[index] ?? parseCopy(newest.get(keyOf(service, at))));
}

function parseCopy(json: string | undefined): CommittedOffset | null {
  if (json === undefined) return null;
  const { format, ...copy } = JSON.parse(json);
  readableLevel(format, `a record of the topic ${offsetsTopic.name}`);
  return copy;
}

/** Writes the copies in the background. One that is behind is safe: it causes repeats or a halt, and no loss. */
export class OffsetCopier {
  private readonly latest = new Map<string, TopicPartition & CommittedOffset>();
  private readonly unsent = new Map<string, CommittedOffset>();
  private cancel: (() => void) | null = null;
  private sending: Promise<void> = Promise.resolve();
  private failing = false;

  constructor(private readonly env: LogAccess & Readonly<{ service: string; logger: Logger }>) {}

  copy(progress: TopicPartition & CommittedOffset): void {
    const { topic, partition, ...offset } = progress;
    const key = keyOf(this.env.service, { topic, partition });
    this.latest.set(key, progress);
    this.unsent.set(key, offset);
    this.flushSoon();
  }

  /** A former owner's late copy may have replaced ours, so each partition that is given up is copied once more. */
  handOver(isKept: (partition: number) => boolean): Promise<void> {
    for (const [key, progress] of this.latest) {
      if (isKept(progress.partition)) continue;
      this.copy(progress);
      this.latest.delete(key);
    }
    return this.flush();
  }

  /** Drops what has not been sent. */
  close(): void {
    this.unsent.clear();
    this.cancel?.();
  }

  flush(): Promise<void> {
    this.cancel?.();
    this.cancel = null;
    this.sending = this.sending.then(() => this.sendUnsent());
    return this.sending;
  }

  private flushSoon(): void {
    this.cancel ??= this.env.clock.schedule(() => void this.flush(), COPY_AFTER_MS, 'poll');
  }

  private async sendUnsent(): Promise<void> {
    const batch = [...this.unsent];
    if (batch.length === 0) return;
    const records = new Records();
    for (const [key, offset] of batch) records.add(key, Buffer.from(JSON.stringify({ format: FORMAT, ...offset })));
    try {
      await this.env.log.append([{ topic: offsetsTopic.name, partition: 0, records }]);
      for (const [key, offset] of batch) if (this.unsent.get(key) === offset) this.unsent.delete(key);
      this.failing = false;
    } catch (error) {
      if (!this.failing) this.env.logger.warn({ reason: messageOf(error) }, 'cannot copy the offsets; trying again');
      this.failing = true;
      if (this.unsent.size > 0) this.flushSoon();
    }
  }
}
