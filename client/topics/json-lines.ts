import { badRecord, messageOf, type StocklineError } from '../../runtime/errors';

export type JsonLine = Readonly<{ line: number; value: unknown }>;

/** Room for the largest value, however it is spaced. */
const MAX_LINE_BYTES = 4_000_000;
const NEWLINE = 0x0a;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * Yields the lines of each chunk as soon as it arrives, and skips blank ones. At a line that is not JSON it first
 * yields those before it, and then throws `bad_record`.
 */
export async function* readJsonLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<JsonLine[]> {
  let rest: Buffer = Buffer.alloc(0);
  let line = 1;
  for await (const chunk of withLastNewline(chunks)) {
    rest = Buffer.concat([rest, chunk]);
    const lines: JsonLine[] = [];
    let failure: StocklineError | null = null;
    try {
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE), line++) {
        const text = utf8.decode(rest.subarray(0, end)).trim();
        if (text !== '') lines.push({ line, value: JSON.parse(text) });
        rest = rest.subarray(end + 1);
      }
      if (rest.length > MAX_LINE_BYTES) failure = badRecord(`line ${line} is longer than ${MAX_LINE_BYTES} bytes`);
    } catch (error) {
      failure = badRecord(`line ${line} is not JSON in UTF-8 (${messageOf(error)}); put one whole object on each line`);
    }
    if (lines.length > 0) yield lines;
    if (failure) throw failure;
  }
}

async function* withLastNewline(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* chunks;
  yield Buffer.of(NEWLINE);
}
