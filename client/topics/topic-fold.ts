import type { Log, LogAccess } from '../../runtime/log/log';
import { rangesOf } from '../../runtime/log/ranges';
import { readRange } from '../../runtime/log/read';
import type { LogRecord } from '../../runtime/log/record-batch';

type Fold<A, S> = Readonly<{
  /** Each has one partition. They are read in this order. */
  topics: readonly string[];
  empty(): S;
  add(state: S, records: readonly LogRecord[], topic: string, source: A): void | Promise<void>;
}>;

type Progress<S> = Readonly<{ origin: string; next: Map<string, number>; state: S }>;

/**
 * Makes a function that sums up some topics in memory. Its first call on a log reads all of them, and later calls only
 * what has been written since. Callers take turns, so each sees all that was written before it asked.
 */
export function topicFold<A extends LogAccess, S>(fold: Fold<A, S>): (source: A) => Promise<S> {
  const turns = new WeakMap<Log, Promise<Progress<S> | null>>();

  async function catchUp(source: A, before: Progress<S> | null): Promise<Progress<S>> {
    const ranges = await rangesOf(source, fold.topics);
    // What was read no longer holds if a topic has been recreated or trimmed.
    const origin = ranges.map(({ topicId, start }) => `${topicId}/${start}`).join();
    const progress = before?.origin === origin ? before : { origin, next: new Map(), state: fold.empty() };
    for (const { topic, start, end } of ranges) {
      const from = { topic, partition: 0, offset: progress.next.get(topic) ?? start };
      for await (const { records } of readRange(source, from, end))
        await fold.add(progress.state, records, topic, source);
      progress.next.set(topic, end);
    }
    return progress;
  }

  return async (source) => {
    const turn = (turns.get(source.log) ?? Promise.resolve(null)).then((before) => catchUp(source, before));
    // The caller gets the error. The next one starts afresh, because this read may have stopped half way.
    turns.set(
      source.log,
      turn.catch(() => null),
    );
    return (await turn).state;
  };
}
