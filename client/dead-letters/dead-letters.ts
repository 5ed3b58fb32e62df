import { StocklineError } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import { type LogRecord, Records } from '../../runtime/log/record-batch';
import { isIncomplete, producerHeaders } from '../../runtime/stages/dead-letter';
import { MAX_VALUE_BYTES } from '../../runtime/wire';
import { formatTime } from '../../runtime/wire/time';
import { INBOUND } from '../../schemas/topics';
import { Batcher } from '../topics/batcher';
import { type DeadLetterValue, deadLetterValue } from '../topics/topic-entries';
import { closeLetters, type OpenLetter, openLetters, readLetters } from './open-letters';

/** `id` is the letter's own offset. The topic, partition and offset are those of the record that was refused. */
export type DeadLetter = Readonly<{ id: number; refusedAt: string; key: string | null; truncated?: true }> &
  DeadLetterValue;

/** Narrows the open letters to one source topic, or to some ids. */
export type Selection = Readonly<{ topic?: string; ids?: readonly number[] }>;

/** Bounds one write to `dead-letters.closed`, however many letters are discarded. */
const DISCARD_AT_ONCE = 5000;
/** Inbound topics have Kafka's default `max.message.bytes`, which is a little more than this. */
const MAX_RESENT_BYTES = 1_048_000;

/** How many letters are open, and the newest of them, oldest first. They share `maxBytes` for their keys and values. */
export async function listDeadLetters(
  source: LogAccess,
  { limit = 100, maxBytes = Infinity, ...selection }: Selection & Readonly<{ limit?: number; maxBytes?: number }> = {},
): Promise<{ total: number; letters: DeadLetter[] }> {
  const open = await select(source, selection);
  const letters: DeadLetter[] = [];
  const listed = open.slice(Math.max(0, open.length - limit));
  const share = Math.floor(maxBytes / listed.length);
  for await (const page of readLetters(source, listed)) {
    for (const { id, record } of page) {
      const key = record.key && firstBytes(record.key, share);
      const value = record.value && firstBytes(record.value, share - (key?.length ?? 0));
      const truncated = key?.length !== record.key?.length || value?.length !== record.value?.length;
      letters.push({
        id,
        refusedAt: formatTime(record.timestamp),
        key: key?.toString() ?? null,
        ...deadLetterValue({ headers: record.headers, value }),
        ...(truncated && { truncated }),
      });
    }
  }
  return { total: open.length, letters };
}

/** Never ends inside a UTF-8 character, so that text stays text. */
function firstBytes(bytes: Buffer, most: number): Buffer {
  let end = Math.min(most, bytes.length);
  while (end > 0 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

/**
 * Sends each letter's original bytes back to where they came from, and then closes it. A crash in between sends them
 * again, which inbound topics tolerate. A letter that is refused again comes back under a new id.
 */
export async function retryDeadLetters(
  source: LogAccess,
  selection: Selection = {},
): Promise<{ retried: number; skipped: number }> {
  const open = await requireOpen(source, selection);
  const counts = { retried: 0, skipped: 0 };
  const batcher = new Batcher(source.log);
  for await (const page of readLetters(source, open)) {
    const resendable = page.filter(({ topic, record }) => canResend(topic, record));
    for (const { topic, record } of resendable) {
      batcher.add(topic, deadLetterValue(record).partition, (records) => addOriginal(records, record));
    }
    await batcher.flush();
    await closeLetters(source, resendable);
    counts.retried += resendable.length;
    counts.skipped += page.length - resendable.length;
  }
  return counts;
}

/** Closes letters without sending them. Their bytes stay in the topic. */
export async function discardDeadLetters(source: LogAccess, selection: Selection): Promise<{ discarded: number }> {
  const open = await requireOpen(source, selection);
  for (let from = 0; from < open.length; from += DISCARD_AT_ONCE) {
    await closeLetters(source, open.slice(from, from + DISCARD_AT_ONCE));
  }
  return { discarded: open.length };
}

function addOriginal(records: Records, letter: LogRecord): Records {
  return records.add(letter.key, letter.value, undefined, producerHeaders(letter));
}

function canResend(topic: string, letter: LogRecord): boolean {
  // Any other topic has one writer, and part of a record must never pass for the whole.
  if (!INBOUND.some(({ name }) => name === topic) || isIncomplete(letter)) return false;
  // An oversized record would only be refused again, by its reader or by the broker.
  const valueBytes = letter.valueEnd - letter.valueStart;
  return valueBytes <= MAX_VALUE_BYTES && addOriginal(new Records(), letter).byteLength <= MAX_RESENT_BYTES;
}

async function requireOpen(source: LogAccess, selection: Selection): Promise<readonly OpenLetter[]> {
  const open = await select(source, selection);
  const missing = new Set(selection.ids);
  for (const { id } of open) missing.delete(id);
  if (missing.size === 0) return open;
  const message = `no open dead letter has the id ${[...missing].join(' or ')}; see "stockline dead-letters list"`;
  throw new StocklineError('not_found', message);
}

async function select(source: LogAccess, { topic, ids }: Selection): Promise<readonly OpenLetter[]> {
  const open = await openLetters(source);
  if (topic === undefined && ids === undefined) return open;
  const wanted = ids && new Set(ids);
  return open.filter((letter) => (topic ?? letter.topic) === letter.topic && (wanted?.has(letter.id) ?? true));
}
