import assert from 'node:assert';
import { messageOf } from '../errors';
import type { Log, Write } from '../log/log';
import { readBatches, sealBatches } from '../log/record-batch';
import { Writes } from '../log/writes';
import type { StageEnvironment } from '../stages/stage';
import type { Store } from '../store/store';
import type { Rows } from '../table';
import { backoffMs } from '../time/backoff';
import { sleep } from '../time/clock';
import { outboxTable, type Unsent } from './bookkeeping';

/** How long a commit waits for a shared topic that took the last one's records, before it goes on without it. */
const SEND_TIMEOUT_MS = 500;

const destinationOf = ({ topic, partition }: Unsent): string => `${topic}/${partition}`;

/**
 * What one partition sends after its commits. Each row stays in the journal until a later commit finds it sent.
 * Messages for inboxes are sent before the next batch, because catching up relies on that. Records for shared topics,
 * such as alerts, are sent in the background, and wait here while their topic is offline.
 */
export class Outbox<S> {
  /** The rows as of the last commit. */
  private stored: readonly Unsent[];
  /** Those of them that a shared topic has yet to take. */
  private waiting: readonly Unsent[] = [];
  private waitingBytes = 0;
  /** The destinations that are being sent to. */
  private readonly sending = new Map<string, Promise<void>>();
  private readonly closed = new AbortController();

  constructor(
    private readonly env: StageEnvironment<S>,
    store: Store,
    rowCount: number,
    private readonly wake: () => void,
  ) {
    this.stored = Array.from({ length: rowCount }, (_, row) => {
      const unsent = store.table(outboxTable).get(String(row), 0);
      assert(unsent, `the journal lacks outbox row ${row}`);
      return unsent;
    });
  }

  /** Whether the journal has rows that a commit could now drop. */
  get hasSentRows(): boolean {
    return this.stored.length > this.waiting.length;
  }

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  /** Why the partition must take no more input for now, or null if it may. */
  get fullReason(): string | null {
    if (this.waitingBytes < this.env.limits.outboxBytes) return null;
    return `waits until ${[...this.sending.keys()].join(', ')} can be written`;
  }

  /** Puts the rows for a batch with these writes, and returns them. Nothing else changes until `committed`. */
  write(rows: Rows<Unsent | undefined>, writes: readonly Write[]): Unsent[] {
    const added = writes.flatMap(({ topic, partition, records }) =>
      sealBatches(records, { baseOffset: 0, timestamp: 0 }).map((batch) => ({ topic, partition, batch })),
    );
    const next = [...this.waiting, ...added];
    for (let row = 0; row < Math.max(next.length, this.stored.length); row++) {
      if (next[row] !== this.stored[row]) rows.put(String(row), next[row]);
    }
    return next;
  }

  /** Takes what `write` returned, and returns the rows that are new. */
  committed(rows: readonly Unsent[]): Unsent[] {
    const old = new Set(this.stored);
    this.stored = rows;
    return rows.filter((row) => !old.has(row));
  }

  /** What the last commit before the restore may not have managed to send. */
  get leftovers(): readonly Unsent[] {
    return this.stored;
  }

  /** Sends those of the rows that are for shared topics. Resolves once they are sent, or have been left to wait. */
  async sendShared(rows: readonly Unsent[]): Promise<void> {
    const shared = rows.filter((row) => !isMessage(this.env, row));
    if (shared.length === 0) return;
    this.waiting = [...this.waiting, ...shared];
    for (const { batch } of shared) this.waitingBytes += batch.length;
    const idle = [...new Set(shared.map(destinationOf))].filter((destination) => !this.sending.has(destination));
    for (const destination of idle) this.sending.set(destination, this.sendAllFor(destination));
    const sent = new AbortController();
    void Promise.all(idle.map((destination) => this.sending.get(destination))).then(() => sent.abort());
    await sleep(this.env.clock, SEND_TIMEOUT_MS, sent.signal);
  }

  close(): void {
    this.closed.abort();
  }

  private async sendAllFor(destination: string): Promise<void> {
    const { log, clock, logger, meters, service } = this.env;
    const { signal } = this.closed;
    for (let failures = 0; !signal.aborted; ) {
      const rows = new Set(this.waiting.filter((row) => destinationOf(row) === destination));
      if (rows.size === 0) break;
      try {
        await append(log, [...rows]);
        this.waiting = this.waiting.filter((row) => !rows.has(row));
        for (const { batch } of rows) this.waitingBytes -= batch.length;
      } catch (error) {
        meters.recoveries.inc({ service, reason: 'unavailable' });
        logger.warn({ destination, reason: messageOf(error) }, 'could not send; keeping the records in the outbox');
        await sleep(clock, backoffMs(++failures), signal, 'poll');
      }
    }
    this.sending.delete(destination);
    this.wake();
  }
}

/** Sends those of the rows that are for inboxes. Many partitions' rows go in one request. */
export async function sendMessages<S>(env: StageEnvironment<S>, rows: readonly Unsent[]): Promise<void> {
  const messages = rows.filter((row) => isMessage(env, row));
  if (messages.length > 0) await append(env.log, messages);
}

function isMessage<S>({ topics }: StageEnvironment<S>, row: Unsent): boolean {
  return 'codec' in (topics.get(row.topic) ?? {});
}

async function append(log: Log, rows: readonly Unsent[]): Promise<void> {
  const writes = new Writes();
  for (const { topic, partition, batch } of rows) {
    const records = writes.to(topic, partition);
    for (const { key, value, headers } of readBatches(batch, 0).records) records.add(key, value, undefined, headers);
  }
  await log.append(writes.list());
}
