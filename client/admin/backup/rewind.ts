import { sum } from '../../../domain/sum';
import { hasCode, StocklineError } from '../../../runtime/errors';
import { rangesOf } from '../../../runtime/log/ranges';
import type { Connection } from '../../../runtime/service';
import { sleep } from '../../../runtime/time/clock';
import { groupOf } from '../../../runtime/topic';
import { INBOUND } from '../../../schemas/topics';
import type { InputPosition } from './manifest';

const JOIN_TIMEOUT_MS = 60_000;
const POLL_MS = 50;

/**
 * Where the log still has the inbound topics that the backup was reading, sets their readers back to the backup's
 * moment, so that later input is applied again. Returns how many records that is.
 */
export async function rewindInput(connection: Connection, input: readonly InputPosition[]): Promise<number> {
  const names = INBOUND.map(({ name }) => name);
  const positions = (await rangesOf(connection, names)).flatMap(({ topic, topicId, partition, end }) => {
    const own = input.filter((at) => at.topic === topic && at.topicId === topicId);
    // A partition that was added after the backup is read from its start.
    const offset = own.find((at) => at.partition === partition)?.offset ?? 0;
    return own.length > 0 && offset <= end ? [{ topic, partition, offset, topicId, end }] : [];
  });
  const services = new Set(INBOUND.flatMap(({ reader }) => reader ?? []));
  await Promise.all(
    [...services].map(async (service) => {
      const own = positions.filter(({ topic }) =>
        INBOUND.some(({ name, reader }) => name === topic && reader === service),
      );
      if (own.length > 0) await setOffsets(connection, groupOf(service), own);
    }),
  );
  return sum(positions, ({ offset, end }) => end - offset);
}

async function setOffsets(
  { log, clock }: Connection,
  group: string,
  positions: readonly InputPosition[],
): Promise<void> {
  const topics = [...new Set(positions.map(({ topic }) => topic))];
  const membership = log.join({ group, topics, tasks: 1, address: '', preferred: [], onTasks: async () => {} });
  try {
    for (const deadline = clock.elapsed() + JOIN_TIMEOUT_MS; clock.elapsed() < deadline; ) {
      await sleep(clock, POLL_MS);
      try {
        if (membership.joined)
          return await membership.commitOffsets(positions.map((at) => ({ ...at, metadata: at.topicId })));
      } catch (error) {
        if (!hasCode(error, 'unavailable')) throw error;
      }
    }
    throw new StocklineError('unavailable', `could not set the offsets of ${group}; run the restore again`);
  } finally {
    await membership.leave();
  }
}
