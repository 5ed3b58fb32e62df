import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export type SheetXml = { name: string; rows: Iterable<string>; state?: string };

/** Writes an xlsx file from the XML of its rows, shared strings and styles, without holding any of it in memory. */
export async function writeWorkbook(path: string, sheets: SheetXml[], strings: Iterable<string> = [], styles = '') {
  const zip = new ZipFile();
  const add = (part: string, open: string, content: Iterable<string>, close: string) => {
    function* pieces() {
      let piece = open;
      for (const each of content) {
        piece += each;
        if (piece.length < 65_536) continue;
        yield Buffer.from(piece);
        piece = '';
      }
      yield Buffer.from(piece + close);
    }
    zip.addReadStream(Readable.from(pieces()), part);
  };
  const relate = (part: string, targets: string[][]) => {
    const all = targets.map(([type, to], id) => `<Relationship Id="r${id}" Type="${TYPES}/${type}" Target="${to}"/>`);
    add(part, '<Relationships>', all, '</Relationships>');
  };
  relate('_rels/.rels', [['officeDocument', 'xl/workbook.xml']]);
  relate('xl/_rels/workbook.xml.rels', [
    ...sheets.map((_, id) => ['worksheet', `worksheets/${id}.xml`]),
    ['sharedStrings', '/xl/sharedStrings.xml'],
    ['styles', 'styles.xml'],
  ]);
  const listed = sheets.map(
    ({ name, state = 'visible' }, id) => `<sheet name="${name}" state="${state}" r:id="r${id}"/>`,
  );
  add('xl/workbook.xml', `<workbook xmlns:r="${TYPES}"><sheets>`, listed, '</sheets></workbook>');
  add('xl/sharedStrings.xml', '<sst>', strings, '</sst>');
  add('xl/styles.xml', '<styleSheet>', [styles], '</styleSheet>');
  for (const [id, { rows }] of sheets.entries()) {
    add(`xl/worksheets/${id}.xml`, '<worksheet><sheetData>', rows, '</sheetData></worksheet>');
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(path));
}
