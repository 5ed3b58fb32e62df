import type { Log, Writer } from '../log/log';
import { readBatches } from '../log/record-batch';
import { Writes } from '../log/writes';
import type { StageEnvironment } from '../stages/stage';
import type { Unsent } from './bookkeeping';
import type { Sealed } from './partition';

/**
 * The one place where a batch becomes durable. A crash between any two steps is repaired by restoring:
 * before step 1 nothing happened, and after it the journal has the rows, the input offsets and the outbox.
 */
export async function commit<S>(
  env: StageEnvironment<S>,
  writer: Writer,
  batches: readonly Sealed[],
  onVisible: () => void,
): Promise<void> {
  // 1. Rows, input offsets and public output, in one transaction.
  const started = env.clock.elapsed();
  const offsets = await writer.commit(batches.flatMap(({ inside }) => inside));
  env.meters.commitDuration.observe({ service: env.service }, (env.clock.elapsed() - started) / 1000);
  env.meters.lastProcessed.set({ service: env.service }, env.clock.now() / 1000);

  // 2. The local copy. In the other order it could hold rows that never committed.
  let journalWrite = 0;
  for (const { inside, committed } of batches) {
    committed(offsets[journalWrite] ?? 0);
    journalWrite += inside.length;
  }
  onVisible();

  // 3. Messages for others, who drop the repeats that a restore may send.
  const sent = sendOutbox(
    env.log,
    batches.flatMap(({ outside }) => outside),
  );
  env.cache.shrink();
  await sent;
}

export async function sendOutbox(log: Log, outbox: readonly Unsent[]): Promise<void> {
  if (outbox.length === 0) return;
  const writes = new Writes();
  for (const { topic, partition, batch } of outbox) {
    const records = writes.to(topic, partition);
    for (const { key, value, headers } of readBatches(batch, 0).records) records.add(key, value, undefined, headers);
  }
  await log.append(writes.list());
}
