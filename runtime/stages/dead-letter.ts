import type { LogPosition } from '../log/log';
import type { LogRecord, Records } from '../log/record-batch';

/** The names that Kafka Streams uses, so that tools made for its dead letters read ours. */
export const DEAD_LETTER_HEADERS = {
  topic: '__streams.errors.topic',
  partition: '__streams.errors.partition',
  offset: '__streams.errors.offset',
  exception: '__streams.errors.exception',
  message: '__streams.errors.message',
} as const;

const MAX_CAUSE_LENGTH = 2000;

export type Original = Pick<LogRecord, 'key' | 'value' | 'headers'>;

export function addDeadLetter(records: Records, source: LogPosition, original: Original, cause: string): void {
  const ours = new Map<string, string>([
    [DEAD_LETTER_HEADERS.topic, source.topic],
    [DEAD_LETTER_HEADERS.partition, String(source.partition)],
    [DEAD_LETTER_HEADERS.offset, String(source.offset)],
    [DEAD_LETTER_HEADERS.exception, 'bad_record'],
    [DEAD_LETTER_HEADERS.message, cause.slice(0, MAX_CAUSE_LENGTH)],
  ]);
  records.add(original.key, original.value, original.value?.length, [
    ...original.headers.filter(([name]) => !ours.has(name)),
    ...[...ours].map(([name, value]) => [name, Buffer.from(value)] as const),
  ]);
}
