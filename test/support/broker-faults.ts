import { StocklineError } from '../../runtime/errors';
import type { CommittedOffset, Cursor, Log, ReadPosition, TopicPartition } from '../../runtime/log/log';
import { eachPartition, partitionsOf } from '../../runtime/log/partitions';
import { Truncation } from '../../runtime/log/truncation';

/** One leader's records begin at offset `start`, and lie `shift` further on in the log underneath. */
type Epoch = { epoch: number; start: number; shift: number };

const keyOf = ({ topic, partition }: TopicPartition) => `${topic}/${partition}`;

/**
 * Gives an in-memory log the leader epochs and the faults of Kafka. It changes the log in place, so call it before any
 * service starts. Nothing is really deleted: lost records are hidden, and later ones are renumbered.
 */
export function injectBrokerFaults(log: Log) {
  const inner = { ...log };
  const epochs = new Map<string, Epoch[]>();
  const recreations = new Map<string, number>();
  const committed = new Map<string, Map<string, CommittedOffset>>();
  const readers = new Set<() => void>();

  function epochsOf(at: TopicPartition): Epoch[] {
    if (!epochs.has(keyOf(at))) epochs.set(keyOf(at), [{ epoch: 0, start: 0, shift: 0 }]);
    return epochs.get(keyOf(at));
  }
  const epochAt = (at: TopicPartition, offset: number) => epochsOf(at).findLast(({ start }) => start <= offset);
  const endOf = (at: TopicPartition, epoch: number) => epochsOf(at).find((it) => it.epoch > epoch)?.start ?? Infinity;

  async function startEpoch(at: TopicPartition, epoch: number, start: number, earlier: Epoch[]) {
    const [{ end }] = await inner.bounds([at]);
    epochs.set(keyOf(at), [...earlier, { epoch, start, shift: end - start }]);
    for (const onReady of readers) onReady();
  }

  function follow(from: ReadPosition, onReady: () => void): Cursor {
    const recreated = recreations.get(from.topic);
    let { offset, epoch } = from;
    let reading = epochAt(from, offset);
    const open = () => inner.follow({ ...from, offset: offset + reading.shift }, onReady);
    let cursor = open();
    const wake = () => onReady();
    readers.add(wake);
    return {
      take() {
        if (!readers.has(wake)) return null;
        if (recreated !== recreations.get(from.topic)) {
          throw new StocklineError('out_of_range', `Cannot read ${keyOf(from)}: the topic was recreated`);
        }
        if (epoch !== undefined && offset > 0 && epochAt(from, offset - 1).epoch !== epoch) {
          const known = epochsOf(from).some((it) => it.epoch === epoch);
          throw new Truncation({ ...from, offset, epoch }, known ? endOf(from, epoch) : 0);
        }
        if (reading !== epochAt(from, offset)) {
          reading = epochAt(from, offset);
          cursor.close();
          cursor = open();
        }
        const page = cursor.take();
        if (!page) return null;
        ({ epoch } = reading);
        offset = Math.min(page.next - reading.shift, endOf(from, epoch));
        if (offset === endOf(from, epoch)) queueMicrotask(onReady);
        const records = page.records.map((it) => Object.create(it, { offset: { value: it.offset - reading.shift } }));
        return { records: records.filter((record) => record.offset < offset), next: offset, epoch };
      },
      close() {
        readers.delete(wake);
        cursor.close();
      },
    };
  }

  const changed: Partial<Log> = {
    follow,
    trim: (before) => inner.trim(before.map((at) => ({ ...at, offset: at.offset + epochAt(at, at.offset).shift }))),
    committedOffsets: async (group, partitions) => partitions.map((at) => committed.get(group)?.get(keyOf(at)) ?? null),

    async describe(topics) {
      const found = await inner.describe(topics);
      for (const [name, info] of found) found.set(name, { ...info, id: info.id + (recreations.get(name) ?? '') });
      return found;
    },

    async bounds(partitions) {
      return (await inner.bounds(partitions)).map(({ start, end }, index) => {
        const at = partitions[index];
        const oldest = epochsOf(at).find(({ epoch, shift }) => start - shift < endOf(at, epoch));
        return { start: Math.max(oldest.start, start - oldest.shift), end: end - epochsOf(at).at(-1).shift };
      });
    },

    async openWriter(id) {
      const writer = await inner.openWriter(id);
      return {
        commit: async (writes) =>
          (await writer.commit(writes)).map((offset, index) => offset - epochsOf(writes[index]).at(-1).shift),
      };
    },

    join(spec) {
      const membership = inner.join(spec);
      const { commitOffsets } = membership;
      membership.commitOffsets = async (progress) => {
        await commitOffsets(progress);
        const offsets = committed.get(spec.group) ?? new Map();
        for (const { topic, partition, ...offset } of progress) offsets.set(keyOf({ topic, partition }), offset);
        committed.set(spec.group, offsets);
      };
      return membership;
    },
  };
  Object.assign(log, changed);

  return {
    /** Elects a leader that lacks the partition's last records. With none lost, it is a clean election. */
    async loseTail(at: TopicPartition, records: number) {
      const [bounds] = await log.bounds([at]);
      const end = Math.max(bounds.start, bounds.end - records);
      const kept = epochsOf(at).filter(({ start }) => start < end);
      await startEpoch(at, epochsOf(at).at(-1).epoch + 1, end, kept);
    },

    /** As Kafka does once the group has been empty for a week. */
    expireOffsets: (group: string) => void committed.delete(group),

    /** Deletes a topic and creates it again, empty and with a new id. Groups lose their offsets in it, as on Kafka. */
    async recreateTopic(topic: string) {
      recreations.set(topic, (recreations.get(topic) ?? 0) + 1);
      for (const at of eachPartition(topic, await partitionsOf(log, topic))) {
        for (const offsets of committed.values()) offsets.delete(keyOf(at));
        await startEpoch(at, 0, 0, []);
      }
    },
  };
}
