import { sum } from '../../domain/sum';
import type { LogAccess } from '../../runtime/log/log';
import type { LogRecord } from '../../runtime/log/record-batch';
import { isIncomplete, producerHeaders } from '../../runtime/stages/dead-letter';
import { MAX_VALUE_BYTES } from '../../runtime/wire';
import { INBOUND } from '../../schemas/topics';
import { Batcher } from '../topics/batcher';
import { deadLetterValue } from '../topics/topic-entries';

/** Inbound topics have Kafka's default `max.message.bytes`, which is a little more than this. */
const MAX_RESENT_BYTES = 1_048_000;
/** The most that a header's two lengths take. */
const HEADER_OVERHEAD_BYTES = 6;

export function canResend(topic: string, letter: LogRecord): boolean {
  // Any other topic has one writer, and part of a record must never pass for the whole.
  if (!INBOUND.some(({ name }) => name === topic) || isIncomplete(letter)) return false;
  // An oversized record would only be refused again, by its reader or by the broker.
  const valueBytes = letter.valueEnd - letter.valueStart;
  const headerBytes = sum(
    producerHeaders(letter),
    ([name, value]) => Buffer.byteLength(name) + (value?.length ?? 0) + HEADER_OVERHEAD_BYTES,
  );
  return valueBytes <= MAX_VALUE_BYTES && valueBytes + (letter.key?.length ?? 0) + headerBytes <= MAX_RESENT_BYTES;
}

/** Sends the letters' original bytes back to where they came from. */
export async function resend({ log }: LogAccess, letters: readonly LogRecord[]): Promise<void> {
  const batcher = new Batcher(log);
  for (const letter of letters) {
    const { topic, partition } = deadLetterValue(letter);
    batcher.add(topic, partition, (records) =>
      records.add(letter.key, letter.value, undefined, producerHeaders(letter)),
    );
  }
  await batcher.flush();
}
