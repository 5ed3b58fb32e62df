import { groupBy } from '../../runtime/collections';
import { notFound } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import type { LogRecord } from '../../runtime/log/record-batch';
import { formatTime } from '../../runtime/wire/time';
import type { LetterCause } from '../../schemas/queries/letter-views';
import { checkOptionalSignature, recordAction } from '../actions/actions';
import type { Signature } from '../admin/operator';
import { type DeadLetterValue, deadLetterValue } from '../topics/topic-entries';
import { CLAIM_MS, closeLetters, type OpenLetter, openLetters, readLetters, withClaim } from './open-letters';
import { resend } from './resend';

/** `id` is the letter's own offset. The topic, partition and offset are those of the record that was refused. */
export type DeadLetter = Readonly<{ id: number; refusedAt: string; key: string | null; truncated?: true }> &
  DeadLetterValue;

/**
 * Narrows the open letters to one source topic, one cause or some ids. `through` leaves out those with a higher id,
 * which came after a person looked, or came back from a retry.
 */
export type Selection = Readonly<{ topic?: string; cause?: string; ids?: readonly number[]; through?: number }>;
export type Listing = Selection & Readonly<{ limit?: number; maxBytes?: number }>;
export type Closing = Selection & Partial<Signature>;

/** Bounds one write to `dead-letters.closed`, however many letters are chosen. */
const CLAIM_AT_ONCE = 5000;
const DEFAULT_LIMIT = 100;

/** How many letters are open, and the newest of them, oldest first. They share `maxBytes` for their keys and values. */
export async function listDeadLetters(
  source: LogAccess,
  { limit = DEFAULT_LIMIT, maxBytes = Infinity, ...selection }: Listing = {},
): Promise<{ total: number; letters: DeadLetter[] }> {
  const open = await selectLetters(source, selection);
  const letters: DeadLetter[] = [];
  const listed = open.slice(Math.max(0, open.length - limit));
  for await (const page of readLetters(source, listed)) {
    for (const { record } of page) letters.push(letterOf(record, Math.floor(maxBytes / listed.length)));
  }
  return { total: open.length, letters };
}

export function letterOf(record: LogRecord, maxBytes: number): DeadLetter {
  const key = record.key && firstBytes(record.key, maxBytes);
  const value = record.value && firstBytes(record.value, maxBytes - (key?.length ?? 0));
  const truncated = key?.length !== record.key?.length || value?.length !== record.value?.length;
  return {
    id: record.offset,
    refusedAt: formatTime(record.timestamp),
    key: key?.toString() ?? null,
    ...deadLetterValue({ headers: record.headers, value }),
    ...(truncated && { truncated }),
  };
}

/** Never ends inside a UTF-8 character, so that text stays text. */
export function firstBytes(bytes: Buffer, most: number): Buffer {
  let end = Math.min(most, bytes.length);
  while (end > 0 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

/** The causes of the open letters, the commonest first. */
export async function listCauses(source: LogAccess, selection: Selection = {}): Promise<LetterCause[]> {
  const groups = groupBy(await selectLetters(source, selection), ({ cause }) => cause);
  const causes = Array.from(groups, ([{ id, topic, text }, own]) => ({
    id,
    topic,
    cause: text,
    letters: own.length,
    retryable: own.filter(({ retryable }) => retryable).length,
    newest: own.at(-1)?.id ?? 0,
  }));
  return causes.sort((a, b) => b.letters - a.letters || b.newest - a.newest);
}

/**
 * Sends each letter's original bytes back to where they came from, and then closes it. A crash in between sends them
 * again, which inbound topics tolerate. A letter that is refused again comes back under a new id.
 */
export async function retryDeadLetters(
  source: LogAccess,
  request: Closing = {},
): Promise<{ retried: number; skipped: number }> {
  const open = await requireOpen(source, request);
  const retryable = open.filter((letter) => letter.retryable);
  const retried = await close(source, 'retry_letters', retryable, request, async (won) => {
    for await (const page of readLetters(source, won)) {
      await resend(
        source,
        page.map(({ record }) => record),
      );
      await closeLetters(source, page);
    }
  });
  return { retried, skipped: open.length - retryable.length };
}

/** Closes letters without sending them. Their bytes stay in the topic. */
export async function discardDeadLetters(source: LogAccess, request: Closing): Promise<{ discarded: number }> {
  const open = await requireOpen(source, request);
  return { discarded: await close(source, 'discard_letters', open, request, (won) => closeLetters(source, won)) };
}

async function close(
  source: LogAccess,
  action: 'retry_letters' | 'discard_letters',
  letters: readonly OpenLetter[],
  { by, reason }: Closing,
  work: (won: readonly OpenLetter[]) => Promise<void>,
): Promise<number> {
  checkOptionalSignature({ by, reason });
  let closed = 0;
  for (let from = 0; from < letters.length; from += CLAIM_AT_ONCE) {
    closed += await withClaim(source, letters.slice(from, from + CLAIM_AT_ONCE), async (won) => {
      const subject = `${won.length} from ${[...new Set(won.map(({ cause }) => cause.topic))].join(', ')}`;
      const causes = [...new Set(won.map(({ cause }) => cause.text))];
      const detail = `${causes.length === 1 ? causes[0] : `${causes.length} causes`} (id ${ranges(won.map(({ id }) => id))})`;
      await recordAction(source, { action, subject, detail, by, reason });
      await work(won);
    });
  }
  if (closed > 0 || letters.length === 0) return closed;
  const advice = `if it was interrupted, try again in ${CLAIM_MS / 60_000} minutes`;
  throw notFound(`another request has just taken the same dead letters; ${advice}`);
}

/** As in "3, 7-12", so that the record of a large retry is short enough to name every letter. */
function ranges(ids: readonly number[]): string {
  const all = new Set(ids);
  const sorted = ids.toSorted((a, b) => a - b);
  const lasts = sorted.filter((id) => !all.has(id + 1));
  const firsts = sorted.filter((id) => !all.has(id - 1));
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`)).join(', ');
}

async function requireOpen(source: LogAccess, selection: Selection): Promise<readonly OpenLetter[]> {
  const open = await selectLetters(source, selection);
  const missing = new Set(selection.ids);
  for (const { id } of open) missing.delete(id);
  if (missing.size === 0 && (open.length > 0 || selection.cause === undefined)) return open;
  const what =
    missing.size > 0 ? `the id ${[...missing].join(' or ')}` : `the cause ${JSON.stringify(selection.cause)}`;
  throw notFound(`no open dead letter has ${what}; see "stockline dead-letters list"`);
}

/** Oldest first. */
export async function selectLetters(
  source: LogAccess,
  { topic, cause, ids, through = Infinity }: Selection,
): Promise<readonly OpenLetter[]> {
  const wanted = ids && new Set(ids);
  return (await openLetters(source)).filter(
    ({ id, cause: own }) =>
      id <= through && own.topic === (topic ?? own.topic) && own.id === (cause ?? own.id) && (wanted?.has(id) ?? true),
  );
}
