import type { Write, Writer } from '../log/log';
import type { StageEnvironment } from '../stages/stage';
import type { Unsent } from './bookkeeping';
import { type Outbox, sendMessages } from './outbox';

/** One partition's batch, ready to commit. */
export type Sealed<S> = Readonly<{
  inside: readonly Write[];
  outbox: Outbox<S>;
  /** Takes the offset of each write, and returns what is to be sent. */
  committed(offsets: readonly number[]): readonly Unsent[];
}>;

/**
 * The one place where a batch becomes durable. A crash between any two steps is repaired by restoring:
 * before step 1 nothing happened, and after it the journal has the rows, the input offsets and the outbox.
 */
export async function commit<S>(
  env: StageEnvironment<S>,
  writer: Writer,
  batches: readonly Sealed<S>[],
  onVisible: () => void,
): Promise<void> {
  // 1. Rows, input offsets and public output, in one transaction.
  const started = env.clock.elapsed();
  const offsets = await writer.commit(batches.flatMap(({ inside }) => inside));
  env.meters.commitDuration.observe({ service: env.service }, (env.clock.elapsed() - started) / 1000);
  env.meters.lastProcessed.set({ service: env.service }, env.clock.now() / 1000);

  // 2. The local copy. In the other order it could hold rows that never committed.
  const outgoing = batches.map(({ inside, outbox, committed }) => {
    const rows = committed(offsets.splice(0, inside.length));
    return { outbox, rows };
  });
  onVisible();

  // 3. Messages and records for others, who drop the repeats that a restore may send.
  const sent = send(env, outgoing);
  env.cache.shrink();
  await sent;
}

export async function send<S>(
  env: StageEnvironment<S>,
  outgoing: readonly Readonly<{ outbox: Outbox<S>; rows: readonly Unsent[] }>[],
): Promise<void> {
  const all = outgoing.flatMap(({ rows }) => rows);
  if (all.length === 0) return;
  await Promise.all([sendMessages(env, all), ...outgoing.map(({ outbox, rows }) => outbox.sendShared(rows))]);
}
