import { StocklineError } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import type { LogRecord } from '../../runtime/log/record-batch';
import { DEAD_LETTER_HEADERS } from '../../runtime/stages/dead-letter';
import { MAX_VALUE_BYTES } from '../../runtime/wire';
import { formatTime } from '../../runtime/wire/time';
import { INBOUND } from '../../schemas/topics';
import { Batcher } from '../topics/batcher';
import { type DeadLetterValue, deadLetterValue } from '../topics/topic-entries';
import { closeLetters, type OpenLetter, openLetters, readLetters } from './open-letters';

/** `id` is the letter's own offset. The topic, partition and offset are those of the record that was refused. */
export type DeadLetter = Readonly<{ id: number; refusedAt: string; key: string | null }> & DeadLetterValue;

/** Narrows the open letters to one source topic, or to some ids. */
export type Selection = Readonly<{ topic?: string; ids?: readonly number[] }>;

/** Bounds one write of marks, however many letters are discarded. */
const DISCARD_AT_ONCE = 5000;
const OUR_HEADERS: readonly string[] = Object.values(DEAD_LETTER_HEADERS);

/** How many letters are open, and the newest of them, oldest first. */
export async function listDeadLetters(
  source: LogAccess,
  { limit = 100, ...selection }: Selection & Readonly<{ limit?: number }> = {},
): Promise<{ total: number; letters: DeadLetter[] }> {
  const open = await select(source, selection);
  const letters: DeadLetter[] = [];
  for await (const page of readLetters(source, open.slice(Math.max(0, open.length - limit)))) {
    for (const { id, record } of page) {
      const key = record.key?.toString() ?? null;
      letters.push({ id, refusedAt: formatTime(record.timestamp), key, ...deadLetterValue(record) });
    }
  }
  return { total: open.length, letters };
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
      const headers = record.headers.filter(([name]) => !OUR_HEADERS.includes(name));
      batcher.add(topic, deadLetterValue(record).partition, (records) =>
        records.add(record.key, record.value, undefined, headers),
      );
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

/** Any other topic has one writer, and an oversized record would only be refused again, or by the broker. */
function canResend(topic: string, record: LogRecord): boolean {
  return INBOUND.some(({ name }) => name === topic) && record.valueEnd - record.valueStart <= MAX_VALUE_BYTES;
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
