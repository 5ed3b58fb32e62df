import type { LogPosition } from '../log/log';
import type { Headers, LogRecord, Records } from '../log/record-batch';

/** All but the last are the names that Kafka Streams uses, so that tools made for its dead letters read ours. */
export const DEAD_LETTER_HEADERS = {
  topic: '__streams.errors.topic',
  partition: '__streams.errors.partition',
  offset: '__streams.errors.offset',
  exception: '__streams.errors.exception',
  message: '__streams.errors.message',
  /** Only on a letter that does not hold the whole of its record. It says what is missing. */
  incomplete: '__stockline.errors.incomplete',
} as const;

const OUR_HEADERS: readonly string[] = Object.values(DEAD_LETTER_HEADERS);

// Input may be compressed, and so far larger than any topic takes. Within these limits a letter always fits.
const MAX_CAUSE_LENGTH = 2000;
const MAX_KEY_BYTES = 64 * 2 ** 10;
const MAX_VALUE_BYTES = 2 * 2 ** 20;
const MAX_HEADER_BYTES = 256 * 2 ** 10;
const MAX_HEADERS = 1000;

/** A refused record. `fault` is set if these are not the bytes that its producer sent, and says why not. */
export type Original = Pick<LogRecord, 'key' | 'value' | 'headers'> & Readonly<{ fault?: string | null }>;

export function addDeadLetter(records: Records, source: LogPosition, original: Original, cause: string): void {
  const { key, value, fault } = original;
  const theirs = producerHeaders(original);
  const kept = headersThatFit(theirs);
  const missing = [
    fault ? 'it holds a stand-in for the original record' : null,
    key && key.length > MAX_KEY_BYTES ? `the key was cut from ${key.length} bytes` : null,
    value && value.length > MAX_VALUE_BYTES ? `the value was cut from ${value.length} bytes` : null,
    kept.length < theirs.length ? `${theirs.length - kept.length} of ${theirs.length} headers were left out` : null,
  ]
    .filter((part) => part !== null)
    .join(', and ');
  const ours = new Map<string, string>([
    [DEAD_LETTER_HEADERS.topic, source.topic],
    [DEAD_LETTER_HEADERS.partition, String(source.partition)],
    [DEAD_LETTER_HEADERS.offset, String(source.offset)],
    [DEAD_LETTER_HEADERS.exception, 'bad_record'],
    [DEAD_LETTER_HEADERS.message, cause.slice(0, MAX_CAUSE_LENGTH) + (missing && ` (incomplete letter: ${missing})`)],
  ]);
  if (missing) ours.set(DEAD_LETTER_HEADERS.incomplete, missing);
  records.add(key?.subarray(0, MAX_KEY_BYTES) ?? null, value, MAX_VALUE_BYTES, [
    ...kept,
    ...[...ours].map(([name, text]) => [name, Buffer.from(text)] as const),
  ]);
}

/** The headers of a record or a letter, without those that a letter is given. */
export function producerHeaders({ headers }: Pick<LogRecord, 'headers'>): Headers {
  return headers.filter(([name]) => !OUR_HEADERS.includes(name));
}

export function isIncomplete({ headers }: Pick<LogRecord, 'headers'>): boolean {
  return headers.some(([name]) => name === DEAD_LETTER_HEADERS.incomplete);
}

/** Passes over a header that is too large, so that the small ones after it, such as a trace id, are kept. */
function headersThatFit(headers: Headers): Headers {
  let room = MAX_HEADER_BYTES;
  const fitting = headers.filter(([name, value]) => {
    const size = Buffer.byteLength(name) + (value?.length ?? 0);
    if (size > room) return false;
    room -= size;
    return true;
  });
  return fitting.slice(0, MAX_HEADERS);
}
