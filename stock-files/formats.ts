import { badFile } from './rows';

const ZIP = 'PK\x03\x04';

/** What a file that we do not read is, by its first bytes, taken as Latin-1. */
const OTHER_FORMATS: readonly (readonly [start: RegExp, name: string])[] = [
  [/^\xd0\xcf.\xe0/, 'an .xls workbook, or a workbook with a password'],
  [/^\t[^ -\xff\t\r\n][^ -\xff]\0/, 'an .xls workbook'],
  [/^%PDF-/, 'a PDF document'],
  [/^(.\x8b[\b]|Rar!\W|7z\xbc\xaf)/s, 'a compressed archive'],
  [/^PAR1[^ -~]/, 'a Parquet file'],
  [/^ID;P/, 'a SYLK sheet'],
  [/^\W*<(!doctype html|html|head|meta|table)\b/i, 'an HTML page'],
  [/^\W*<(\?xml|[\w:]+( [^<>]*)?>\s*<)/, 'an XML document'],
  [/^\W*(\{\s*"|\[\s*[{[])/, 'a JSON document'],
  [/^\s*(ISA\W0\d\W|GS\WIB\W|ST\W846\W)/, 'an X12 EDI message'],
  [/^\s*UN(A:|[BH]\+)/, 'an EDIFACT EDI message'],
];

/** The content tells the format, as extensions often lie. It throws for a format that we do not read. */
export function formatOf(head: Buffer): 'xlsx' | 'text' {
  const start = head.toString('latin1');
  if (start.startsWith(ZIP)) return 'xlsx';
  const other = OTHER_FORMATS.find(([pattern]) => pattern.test(start));
  if (other) throw unreadFormat(other[1]);
  return 'text';
}

export function unreadFormat(name: string): Error {
  return badFile(`it is ${name}, which Stockline does not read; save it as CSV or plain .xlsx`);
}
