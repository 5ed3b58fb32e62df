import { unavailable } from '../errors';
import type { LogAccess } from '../log/log';
import { readRange } from '../log/read';
import { Records } from '../log/records';
import { clockTopic } from '../topic';

export const CLOCK_PARTITION = { topic: clockTopic.name, partition: 0 };

/**
 * The time by the log's own clock, which on Kafka is a broker's. It writes a record, and reads the date that the log gave
 * it. Where the caller's clock agrees, to within the time that this took, it is the caller's time that is returned.
 */
export async function logTime({ log, clock }: LogAccess): Promise<number> {
  const started = clock.elapsed();
  await log.append([{ ...CLOCK_PARTITION, records: new Records().add('now', Buffer.alloc(0)) }]);
  const [{ end } = { end: 0 }] = await log.bounds([CLOCK_PARTITION]);
  // The newest record may be another process's, which will do as well.
  for await (const { records } of readRange({ log, clock }, { ...CLOCK_PARTITION, offset: end - 1 }, end)) {
    for (const { timestamp } of records) {
      return Math.min(Math.max(clock.now(), timestamp), timestamp + Math.ceil(clock.elapsed() - started));
    }
  }
  throw unavailable(`the topic ${clockTopic.name} lacks the record that was just written to it`);
}
