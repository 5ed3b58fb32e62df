import type { LogRecord } from '../log/record-batch';

/** Marks a public record that a restore has copied. Its value says where the record was first published. */
export const ORIGIN_HEADER = '__stockline.origin';

export function isRestored({ headers }: LogRecord): boolean {
  return headers.some(([name]) => name === ORIGIN_HEADER);
}

/** Names a record by where it was first published, and so stays the same through any number of restores. */
export function originOf(
  record: LogRecord,
  { topicId, partition }: Readonly<{ topicId: string; partition: number }>,
): string {
  const copied = record.headers.find(([name]) => name === ORIGIN_HEADER)?.[1];
  return String(copied ?? `${topicId}/${partition}/${record.offset}`);
}
