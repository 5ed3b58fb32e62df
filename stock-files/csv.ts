import { createReadStream, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { badFile, HEAD_ROWS, type Row, type Sheet, wrongEncoding } from './rows';

const SEPARATORS = [',', ';', '\t', '|'];
const SAMPLE_CHARACTERS = 60_000;
const MAX_ROW_BYTES = 4 * 2 ** 20;
const LINE_BREAKS = /\r\n|\r|\n/g;

/** Exports leave inch marks unquoted, and put titles and notes on rows of their own. */
const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_quotes: true,
  relax_column_count: true,
  max_record_size: MAX_ROW_BYTES,
};

/** Opens a text file with the separator under which `rate` gives one of its top rows the highest score. */
export async function openCsv(path: string, encoding: string, rate: (row: Row) => number): Promise<Sheet> {
  let sample = '';
  for await (const text of readText(path, encoding, () => {})) {
    sample += text;
    if (sample.length >= SAMPLE_CHARACTERS) break;
  }
  if (sample.includes('\0')) throw wrongEncoding('it has NUL bytes, so it is not CSV or not UTF-8');
  let best = { separator: ',', score: -1, width: 1 };
  for (const delimiter of SEPARATORS) {
    for (const cells of parseAll(sample, { ...DIALECT, delimiter, to: HEAD_ROWS, skip_records_with_error: true })) {
      const score = rate({ line: 0, cells });
      if (score > best.score) best = { separator: delimiter, score, width: cells.length };
    }
  }
  return { name: null, rows: (onProgress) => readRows(readText(path, encoding, onProgress), best) };
}

async function* readRows(
  text: AsyncIterable<string>,
  { separator, width }: Readonly<{ separator: string; width: number }>,
): AsyncGenerator<Row[]> {
  const parser = parse({ ...DIALECT, delimiter: separator });
  // The parser is slow on every row that is not as wide as its first, so a title must not come first.
  parser.write(`${separator.repeat(width - 1)}\n`);
  pipeline(text, parser, () => {});
  let line = 0;
  try {
    for await (const first of parser) {
      const rows: Row[] = [];
      for (let cells: string[] | null = first; cells; cells = parser.read()) {
        if (line > 0) rows.push({ line, cells });
        line += 1 + lineBreaksIn(cells, separator, line);
      }
      yield rows;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The parser drops the rows that it had ready, so the faulty one may be further down.
    const where = `at or after line ${Math.max(line, 1)}`;
    if (error.code === 'CSV_QUOTE_NOT_CLOSED') throw badFile(`a quote ${where} is never closed`, error);
    throw badFile(`a row ${where} is over ${MAX_ROW_BYTES / 2 ** 20} MiB long, or has an unclosed quote`, error);
  }
}

function lineBreaksIn(cells: readonly string[], separator: string, line: number): number {
  let breaks = 0;
  for (const cell of cells) {
    if (!cell.includes('\n') && !cell.includes('\r')) continue;
    breaks += cell.split(LINE_BREAKS).length - 1;
    // Tab-separated exports quote nothing, so a name that starts with a quote would swallow the rows below it.
    if (separator === '\t' && cell.split('\t').length >= Math.max(cells.length, 2)) {
      throw badFile(`a quote on line ${line} runs on into the rows below it; close it or remove it`);
    }
  }
  return breaks;
}

async function* readText(path: string, encoding: string, onProgress: (share: number) => void): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  const { size } = statSync(path);
  const file = createReadStream(path);
  for await (const bytes of file) {
    onProgress(file.bytesRead / size);
    yield decoder.decode(bytes, { stream: true });
  }
  yield decoder.decode();
}
