import { createHash } from 'node:crypto';
import { checkFormat } from '../../runtime/codec/pack';
import type { Log, LogAccess } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import type { LogRecord } from '../../runtime/log/record-batch';
import { closedLettersTopic, deadLettersTopic } from '../../runtime/topic';
import { Batcher } from '../topics/batcher';
import { deadLetterValue } from '../topics/topic-entries';

/** A letter that has been neither retried nor discarded. `id` is its offset, and `topic` is where it came from. */
export type OpenLetter = Readonly<{ id: number; topic: string; fingerprint: string }>;

const FORMAT = 1;
const CLOSED = { topic: closedLettersTopic.name, partition: 0 };
const LETTERS = { topic: deadLettersTopic.name, partition: 0 };

const indexes = new WeakMap<Log, Index>();

/** Oldest first. Only the first call on a log reads every letter; later ones read what has been written since. */
export function openLetters(source: LogAccess): Promise<readonly OpenLetter[]> {
  const index = indexes.get(source.log) ?? new Index(source);
  indexes.set(source.log, index);
  return index.current();
}

/** Reads the letters' records, and skips the stretches of the topic that lie between them. */
export async function* readLetters(
  source: LogAccess,
  letters: readonly OpenLetter[],
): AsyncGenerator<(OpenLetter & Readonly<{ record: LogRecord }>)[]> {
  const end = (letters.at(-1)?.id ?? 0) + 1;
  let done = 0;
  for (let first = letters[0]; first; first = letters[done]) {
    for await (const { records, next } of readRange(source, { ...LETTERS, offset: first.id }, end)) {
      const byId = new Map(records.map((record) => [record.offset, record]));
      const from = done;
      while ((letters[done]?.id ?? end) < next) done++;
      yield letters.slice(from, done).flatMap((letter) => {
        const record = byId.get(letter.id);
        return record ? [{ ...letter, record }] : [];
      });
      if ((letters[done]?.id ?? end) > next + records.length) break;
    }
  }
}

export async function closeLetters({ log }: LogAccess, letters: readonly OpenLetter[]): Promise<void> {
  const batcher = new Batcher(log);
  for (const { id, fingerprint } of letters) {
    const value = Buffer.from(JSON.stringify({ format: FORMAT, id, fingerprint }));
    batcher.add(CLOSED.topic, CLOSED.partition, (records) => records.add(null, value));
  }
  await batcher.flush();
}

/** Which letters are open. It keeps none of their bytes. */
class Index {
  private origin = '';
  private read = { closed: 0, letters: 0 };
  private readonly seen = new Set<string>();
  private open: readonly OpenLetter[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly source: LogAccess) {}

  /** Callers take turns, so that each sees all that was written before it asked. */
  current(): Promise<readonly OpenLetter[]> {
    const result = this.turn.then(() => this.catchUp());
    // The caller gets the error. The next one starts afresh, because this read may have stopped half way.
    this.turn = result.catch(() => {
      this.origin = '';
    });
    return result;
  }

  private async catchUp(): Promise<readonly OpenLetter[]> {
    const { source } = this;
    const topics = await source.log.describe([CLOSED.topic, LETTERS.topic]);
    const [closed, letters] = await source.log.bounds([CLOSED, LETTERS]);
    if (!closed || !letters) return [];
    // What was read no longer holds if either topic has been recreated or trimmed.
    const origin = [topics.get(CLOSED.topic)?.id, closed.start, topics.get(LETTERS.topic)?.id, letters.start].join();
    if (origin !== this.origin) {
      this.origin = origin;
      this.read = { closed: closed.start, letters: letters.start };
      this.seen.clear();
      this.open = [];
    }

    const closing = new Set<string>();
    for await (const { records } of readRange(source, { ...CLOSED, offset: this.read.closed }, closed.end)) {
      for (const record of records) {
        const { format, fingerprint } = JSON.parse(String(record.value));
        checkFormat(record, format, FORMAT);
        closing.add(fingerprint);
        this.seen.add(fingerprint);
      }
    }
    if (closing.size > 0) this.open = this.open.filter(({ fingerprint }) => !closing.has(fingerprint));

    const added: OpenLetter[] = [];
    for await (const { records } of readRange(source, { ...LETTERS, offset: this.read.letters }, letters.end)) {
      for (const letter of records.map(identify)) {
        if (!this.seen.has(letter.fingerprint)) added.push(letter);
        this.seen.add(letter.fingerprint);
      }
    }
    if (added.length > 0) this.open = this.open.concat(added);
    this.read = { closed: closed.end, letters: letters.end };
    return this.open;
  }
}

function identify(record: LogRecord): OpenLetter {
  const { topic, partition, offset } = deadLetterValue(record);
  // A crash may write one letter twice, and a topic that was recreated uses its offsets again for other bytes.
  const hash = createHash('sha256')
    .update(`${topic}/${partition}/${offset}/`)
    .update(record.value ?? '');
  return { id: record.offset, topic, fingerprint: hash.digest().toString('base64', 0, 15) };
}
