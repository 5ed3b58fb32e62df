import { createHash } from 'node:crypto';
import { DEAD_LETTER_HEADERS } from '../runtime/dead-letter';
import { StocklineError } from '../runtime/errors';
import type { LogAccess } from '../runtime/log/log';
import { readAll } from '../runtime/log/read';
import type { LogRecord } from '../runtime/log/record-batch';
import { checkFormat } from '../runtime/pack';
import { closedLettersTopic, deadLettersTopic } from '../runtime/topic';
import { MAX_VALUE_BYTES } from '../runtime/wire';
import { formatTime } from '../runtime/wire/time';
import { INBOUND } from '../schemas/topics';
import { Batcher } from './batcher';
import { type DeadLetterValue, deadLetterValue } from './topic-entries';

/** `id` is the letter's own offset. The topic, partition and offset are those of the record that was refused. */
export type DeadLetter = Readonly<{ id: number; refusedAt: string; key: string | null }> & DeadLetterValue;

/** Narrows the open letters to one source topic, or to some ids. */
export type Selection = Readonly<{ topic?: string; ids?: readonly number[] }>;

type Open = Readonly<{ letter: DeadLetter; record: LogRecord; fingerprint: string }>;

const FORMAT = 1;
const OUR_HEADERS: readonly string[] = Object.values(DEAD_LETTER_HEADERS);

/** How many letters are open, and the newest of them, oldest first. */
export async function listDeadLetters(
  source: LogAccess,
  { limit = 100, ...selection }: Selection & Readonly<{ limit?: number }> = {},
): Promise<{ total: number; letters: DeadLetter[] }> {
  let total = 0;
  const letters: DeadLetter[] = [];
  for await (const page of openLetters(source, selection)) {
    total += page.length;
    for (const { letter } of page) letters.push(letter);
    letters.splice(0, letters.length - limit);
  }
  return { total, letters };
}

/**
 * Sends each letter's original bytes back to where they came from, and then closes it. A crash in between sends them
 * again, which inbound topics tolerate. A letter that is refused again comes back under a new id.
 */
export async function retryDeadLetters(
  source: LogAccess,
  selection: Selection = {},
): Promise<{ retried: number; skipped: number }> {
  await requireOpen(source, selection);
  const counts = { retried: 0, skipped: 0 };
  const batcher = new Batcher(source.log);
  for await (const page of openLetters(source, selection)) {
    const resendable = page.filter(canResend);
    for (const { letter, record } of resendable) {
      const headers = record.headers.filter(([name]) => !OUR_HEADERS.includes(name));
      batcher.add(letter.topic, letter.partition, (records) =>
        records.add(record.key, record.value, undefined, headers),
      );
    }
    await batcher.flush();
    await close(source, resendable);
    counts.retried += resendable.length;
    counts.skipped += page.length - resendable.length;
  }
  return counts;
}

/** Closes letters without sending them. Their bytes stay in the topic. */
export async function discardDeadLetters(source: LogAccess, selection: Selection): Promise<{ discarded: number }> {
  await requireOpen(source, selection);
  let discarded = 0;
  for await (const page of openLetters(source, selection)) {
    await close(source, page);
    discarded += page.length;
  }
  return { discarded };
}

/** Any other topic has one writer, and an oversized record would only be refused again, or by the broker. */
function canResend({ letter, record }: Open): boolean {
  return INBOUND.some(({ name }) => name === letter.topic) && record.valueEnd - record.valueStart <= MAX_VALUE_BYTES;
}

async function requireOpen(source: LogAccess, selection: Selection): Promise<void> {
  const missing = new Set(selection.ids);
  if (missing.size === 0) return;
  for await (const page of openLetters(source, selection)) for (const { letter } of page) missing.delete(letter.id);
  if (missing.size === 0) return;
  const message = `no open dead letter has the id ${[...missing].join(' or ')}; see "stockline dead-letters list"`;
  throw new StocklineError('not_found', message);
}

async function* openLetters(source: LogAccess, { topic, ids }: Selection): AsyncGenerator<Open[]> {
  const seen = new Set<string>();
  for await (const { records } of readAll(source, closedLettersTopic.name, 0)) {
    for (const record of records) {
      const { format, fingerprint } = JSON.parse(String(record.value));
      checkFormat(record, format, FORMAT);
      seen.add(fingerprint);
    }
  }
  const wanted = ids && new Set(ids);
  for await (const { records } of readAll(source, deadLettersTopic.name, 0)) {
    yield records.map(toOpen).filter(({ letter, fingerprint }) => {
      if (seen.has(fingerprint)) return false;
      seen.add(fingerprint);
      return (topic ?? letter.topic) === letter.topic && (wanted?.has(letter.id) ?? true);
    });
  }
}

function toOpen(record: LogRecord): Open {
  const value = deadLetterValue(record);
  const refusedAt = formatTime(record.timestamp);
  // A crash may write one letter twice, and a topic that was recreated uses its offsets again for other bytes.
  const hash = createHash('sha256').update(`${value.topic}/${value.partition}/${value.offset}/`);
  return {
    letter: { id: record.offset, refusedAt, key: record.key?.toString() ?? null, ...value },
    record,
    fingerprint: hash
      .update(record.value ?? '')
      .digest()
      .toString('base64', 0, 15),
  };
}

async function close({ log }: LogAccess, letters: readonly Open[]): Promise<void> {
  const batcher = new Batcher(log);
  for (const { letter, fingerprint } of letters) {
    const mark = Buffer.from(JSON.stringify({ format: FORMAT, id: letter.id, fingerprint }));
    batcher.add(closedLettersTopic.name, 0, (records) => records.add(null, mark));
  }
  await batcher.flush();
}
