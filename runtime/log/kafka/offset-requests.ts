import type { CommittedOffset, TopicPartition } from '../log';
import { throwIfRefused } from './failures';
import { type Api, byTopic, type Exchange, exchange, keyOf, RequestWriter, type ResponseReader } from './protocol';

// The requests about offsets. kafkajs has only versions of them that carry no leader epoch.

const LIST_OFFSETS: Api = { apiKey: 2, apiVersion: 5 };
const OFFSET_COMMIT: Api = { apiKey: 8, apiVersion: 6 };
const OFFSET_FETCH: Api = { apiKey: 9, apiVersion: 5 };
const OFFSET_FOR_LEADER_EPOCH: Api = { apiKey: 23, apiVersion: 3 };

/** The replica id of a client, and an offset or epoch that is not known. */
export const NONE = -1;
const TIMESTAMPS = { earliest: -2, latest: -1 };
/** At the other level, the latest offset stops short of any open transaction. */
const READ_UNCOMMITTED = 0;

/** A partition, and the epoch of the leader that is asked. A broker with any other epoch refuses to answer. */
export type LedPartition = TopicPartition & Readonly<{ leaderEpoch: number }>;

/** Answers for each partition, by `keyOf`. */
export function listOffsetsRequest(
  partitions: readonly LedPartition[],
  which: keyof typeof TIMESTAMPS,
): Exchange<Map<string, number>> {
  const to = new RequestWriter().int32(NONE).int8(READ_UNCOMMITTED);
  writePartitions(to, partitions, ({ leaderEpoch }) => to.int32(leaderEpoch).int64(TIMESTAMPS[which]));
  return exchange(LIST_OFFSETS, to, (from) =>
    readPartitions(from, () => {
      throwIfRefused(from.int16());
      const offset = from.skip(8).int64();
      from.skip(4);
      return offset;
    }),
  );
}

/** The leader's newest epoch that is no later than `epoch`, and the offset at which it ends. */
export function epochEndRequest(at: LedPartition, epoch: number): Exchange<{ epoch: number; end: number }> {
  const to = new RequestWriter().int32(NONE);
  writePartitions(to, [at], () => to.int32(at.leaderEpoch).int32(epoch));
  return exchange(OFFSET_FOR_LEADER_EPOCH, to, (from) => {
    // The answer has one topic with one partition, whose error comes before its number.
    from.throttle().skip(4).string();
    throwIfRefused(from.skip(4).int16());
    return { epoch: from.skip(4).int32(), end: from.int64() };
  });
}

export function offsetCommitRequest(
  { groupId, generation, memberId }: Readonly<{ groupId: string; generation: number; memberId: string }>,
  progress: readonly (TopicPartition & CommittedOffset)[],
): Exchange<unknown> {
  const to = new RequestWriter().string(groupId).int32(generation).string(memberId);
  writePartitions(to, progress, ({ offset, epoch = NONE, metadata }) => to.int64(offset).int32(epoch).string(metadata));
  return exchange(OFFSET_COMMIT, to, (from) => readPartitions(from, () => throwIfRefused(from.int16())));
}

/** Answers for each partition, by `keyOf`. */
export function offsetFetchRequest(
  groupId: string,
  partitions: readonly TopicPartition[],
): Exchange<Map<string, CommittedOffset | null>> {
  const to = new RequestWriter().string(groupId);
  writePartitions(to, partitions, () => {});
  return exchange(OFFSET_FETCH, to, (from) => {
    const answers = readPartitions(from, () => {
      const [offset, epoch, metadata] = [from.int64(), from.int32(), from.string()];
      throwIfRefused(from.int16());
      return offset === NONE ? null : { offset, metadata, epoch: epoch === NONE ? undefined : epoch };
    });
    throwIfRefused(from.int16());
    return answers;
  });
}

/** Lists each partition under its topic. `writeFields` writes what follows the partition's number. */
function writePartitions<Item extends TopicPartition>(
  to: RequestWriter,
  items: readonly Item[],
  writeFields: (item: Item) => void,
): void {
  to.array(
    byTopic(items, (item) => item),
    ({ topic, partitions }) =>
      to.string(topic).array(partitions, (item) => {
        to.int32(item.partition);
        writeFields(item);
      }),
  );
}

function readPartitions<Answer>(from: ResponseReader, readFields: () => Answer): Map<string, Answer> {
  const answers = new Map<string, Answer>();
  for (let topics = from.throttle().int32(); topics > 0; topics--) {
    const topic = from.string();
    for (let left = from.int32(); left > 0; left--) {
      answers.set(keyOf({ topic, partition: from.int32() }), readFields());
    }
  }
  return answers;
}
