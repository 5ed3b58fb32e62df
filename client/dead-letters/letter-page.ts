import { OTHER_LINES_BOOKED } from '../../domain/bad-lines';
import { hasCode } from '../../runtime/errors';
import type { LogRecord } from '../../runtime/log/record-batch';
import type { Connection } from '../../runtime/service';
import type { Letter, LetterDetails, LetterPage } from '../../schemas/queries/letter-views';
import { firstBytes, type Listing, letterOf, selectLetters } from './dead-letters';
import { readLetters } from './open-letters';

type Source = Pick<Connection, 'log' | 'clock' | 'wire'>;

const MAX_BAD_LINES = 20;
const MAX_LINE_LENGTH = 500;
/** An order counts its lines from 1, and a check of any other event gives the path of the field, from 0. */
const NAMED_LINE = /(?:^|; )(?:(shipments|returns) (\d+), )?line (\d+): |^lines\[(\d+)\]/g;

/** A page of letters as a person needs them: Avro in readable form, and the lines at fault picked out. */
export async function pageOfLetters(
  source: Source,
  { limit, after = Infinity, maxBytes = Infinity, ...selection }: Listing & Readonly<{ limit: number; after?: number }>,
): Promise<LetterPage> {
  const open = await selectLetters(source, selection);
  const older = open.filter(({ id }) => id < after);
  const listed = older.slice(Math.max(0, older.length - limit));
  const share = Math.floor(maxBytes / listed.length);
  const readAvro = avroReader(source);
  const letters: Letter[] = [];
  for await (const page of readLetters(source, listed)) {
    for (const { record, cause, retryable } of page) {
      const decoded = await readAvro(record);
      const room = decoded === null ? share : Math.floor(share / 2);
      const letter = letterOf(record, room);
      letters.push({
        ...letter,
        causeId: cause.id,
        retryable,
        decoded: decoded && firstBytes(Buffer.from(decoded), room).toString(),
        ...(Buffer.byteLength(decoded ?? '') > room && { truncated: true }),
        // A stand-in has other lines than its record had.
        badLines: retryable ? badLinesOf(letter.cause, decoded ?? String(record.value)) : [],
        otherLinesBooked: letter.cause.endsWith(OTHER_LINES_BOOKED),
      });
    }
  }
  return { total: open.length, letters, next: older.length > listed.length ? (listed[0]?.id ?? null) : null };
}

/** Letters are wanted most during an outage, so one failure of the registry ends the asking, and not the list. */
function avroReader({ wire }: Source): (record: LogRecord) => Promise<string | null> {
  let isDown = false;
  return async (record) => {
    try {
      return isDown ? null : await wire.avroAsJson(record);
    } catch (error) {
      isDown = hasCode(error, 'unavailable');
      if (isDown || hasCode(error, 'bad_record')) return null;
      throw error;
    }
  };
}

function badLinesOf(cause: string, json: string): LetterDetails['badLines'] {
  if (!cause.includes('line')) return [];
  const event = eventIn(json);
  const linesOf = (holder: unknown): unknown[] => (Array.isArray(Object(holder).lines) ? Object(holder).lines : []);
  const named = Array.from(cause.matchAll(NAMED_LINE), ([, list, movement, number, index]) => ({
    lines: linesOf(list ? event[list]?.[Number(movement) - 1] : event),
    index: number ? Number(number) - 1 : Number(index),
  }));
  return named
    .filter(({ lines, index }) => index in lines)
    .slice(0, MAX_BAD_LINES)
    .map(({ lines, index }) => ({ number: index + 1, of: lines.length, line: shown(lines[index]) }));
}

function eventIn(json: string): Record<string, unknown[] | undefined> {
  try {
    const value = Object(JSON.parse(json));
    // Kafka Connect wraps a value together with its schema.
    return Object(value.schema && value.payload ? value.payload : value);
  } catch {
    return {};
  }
}

function shown(line: unknown): string {
  try {
    return JSON.stringify(line).slice(0, MAX_LINE_LENGTH);
  } catch {
    return '(nested too deeply to show)';
  }
}
