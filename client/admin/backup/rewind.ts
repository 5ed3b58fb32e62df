import { connectorName } from '../../../connectors/kit/state';
import type { Settings } from '../../../domain/settings';
import { sum } from '../../../domain/sum';
import { hasCode, unavailable } from '../../../runtime/errors';
import { rangesOf } from '../../../runtime/log/ranges';
import type { Connection } from '../../../runtime/service';
import { OffsetCopier } from '../../../runtime/stages/offset-copies';
import { sleep } from '../../../runtime/time/clock';
import { groupOf, type TopicBase } from '../../../runtime/topic';
import { INBOUND } from '../../../schemas/topics';
import { ENTRIES_PUBLISHER } from '../../../schemas/topics/ledger-entries';
import { ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { availability, orderOutcomes } from '../../../schemas/topics/outbound';
import { orderRejections } from '../../../schemas/topics/rejections';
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
      await setOffsets(connection, service, own);
      await copyOffsets(connection, service, own);
    }),
  );
  return sum(positions, ({ offset, end }) => end - offset);
}

/** A reader halts if its offsets are for an earlier topic of the same name. After a restore, nothing is missing. */
export async function forgetRecreatedOutput(connection: Connection, { channels }: Settings): Promise<void> {
  const startsOf = async (...topics: TopicBase[]): Promise<InputPosition[]> => {
    const ranges = await rangesOf(
      connection,
      topics.map(({ name }) => name),
    );
    return ranges.map((range) => ({ ...range, offset: range.start }));
  };
  const forget = async (service: string, starts: readonly InputPosition[]): Promise<void> => {
    const committed = await connection.log.committedOffsets(groupOf(service), starts);
    const stale = starts.filter(({ topicId }, index) => (committed[index]?.metadata || topicId) !== topicId);
    await setOffsets(connection, service, stale);
  };
  const history = await startsOf(ledgerChanges);
  await Promise.all([
    ...['changelog', ENTRIES_PUBLISHER].flatMap((reader) => [
      forget(reader, history),
      copyOffsets(connection, reader, history),
    ]),
    ...channels.map(async ({ name }) =>
      forget(connectorName(name), await startsOf(availability(name), orderOutcomes, orderRejections)),
    ),
  ]);
}

/** Replaces the copies that a reader falls back on when its group has no offsets. */
async function copyOffsets(
  connection: Connection,
  service: string,
  positions: readonly InputPosition[],
): Promise<void> {
  const copier = new OffsetCopier({ ...connection, service });
  for (const { topic, partition, offset, topicId } of positions)
    copier.copy({ topic, partition, offset, metadata: topicId });
  await copier.flush();
  copier.close();
}

async function setOffsets(
  { log, clock }: Connection,
  service: string,
  positions: readonly InputPosition[],
): Promise<void> {
  if (positions.length === 0) return;
  const group = groupOf(service);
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
    throw unavailable(`could not set the offsets of ${group}; run the restore again`);
  } finally {
    await membership.leave();
  }
}
