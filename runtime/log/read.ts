import { StocklineError } from '../errors';
import { Wakeup } from '../time/clock';
import type { LogAccess, Page, ReadPosition } from './log';

/** Longer than the transaction timeout, because an open transaction holds a reader back until it ends. */
const STALL_MS = 75_000;

/** Reads one partition from an offset up to `end`, page by page, and fails if it stops making progress. */
export async function* readRange(
  { log, clock }: LogAccess,
  from: ReadPosition,
  end: number,
  signal?: AbortSignal,
): AsyncGenerator<Page> {
  if (from.offset >= end) return;
  const wakeup = new Wakeup(clock);
  const cursor = log.follow(from, wakeup.trigger);
  signal?.addEventListener('abort', wakeup.trigger);
  try {
    let next = from.offset;
    let progressAt = clock.elapsed();
    while (next < end) {
      signal?.throwIfAborted();
      const page = cursor.take();
      if (page) {
        next = Math.min(page.next, end);
        yield page.next > end ? { ...page, records: page.records.filter(({ offset }) => offset < end), next } : page;
        progressAt = clock.elapsed();
      } else if (clock.elapsed() - progressAt >= STALL_MS) {
        throw new StocklineError('unavailable', `reading ${from.topic}/${from.partition} stalled at offset ${next}`);
      } else await wakeup.wait(STALL_MS);
    }
  } finally {
    signal?.removeEventListener('abort', wakeup.trigger);
    cursor.close();
  }
}

/** Reads all that one partition holds now. */
export async function* readAll(source: LogAccess, topic: string, partition: number): AsyncGenerator<Page> {
  for (const { start, end } of await source.log.bounds([{ topic, partition }])) {
    yield* readRange(source, { topic, partition, offset: start }, end);
  }
}
