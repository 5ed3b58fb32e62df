import { PackWriter } from '../codec/pack';
import type { Log, LogAccess } from '../log/log';
import { partitionFor } from '../log/partitioner';
import { partitionsOf } from '../log/partitions';
import { Records } from '../log/record-batch';
import { requirePublished } from '../settings/published-settings';
import type { PackedTopic } from '../topic';

/**
 * Sends an operator's command to the partition that owns the key, or with no key to all of them. It has no sequence,
 * so a retry may repeat it: give it an id, or make it safe to repeat.
 */
export async function post<M>(
  { log, clock }: LogAccess,
  inbox: PackedTopic<M>,
  key: string | null,
  message: M,
  sentAt = clock.now(),
): Promise<void> {
  const { version, formatLevel } = await requirePublished({ log, clock });
  const count = await partitionsOf(log, inbox.name);
  const partitions = key === null ? Array.from({ length: count }, (_, index) => index) : [partitionFor(key, count)];
  await log.append(
    partitions.map((partition) => {
      const records = new Records();
      const pack = new PackWriter(inbox.codec, { source: '', settingsVersion: version, formatLevel }, records);
      pack.add(message, 0, sentAt);
      pack.seal();
      return { topic: inbox.name, partition, records };
    }),
  );
}

/** Makes every partition of an inbox's reader catch up with the settings, in a way that `catchUp` can see. */
export async function announceSettings(log: Log, inbox: PackedTopic<unknown>, settingsVersion: number): Promise<void> {
  const writes = Array.from({ length: await partitionsOf(log, inbox.name) }, (_, partition) => {
    const records = new Records();
    // A pack with no messages is the same at every level.
    new PackWriter(inbox.codec, { source: '', settingsVersion, formatLevel: 1 }, records).begin().seal();
    return { topic: inbox.name, partition, records };
  });
  await log.append(writes);
}
