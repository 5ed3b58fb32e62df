import type { Statement } from 'better-sqlite3';
import { openScratch } from '../scratch';
import type { Package } from './package';

/** Excel's own limit. */
const MAX_CELL_CHARACTERS = 32_767;
/** Headers and the names that every row repeats come first, so only the first strings are kept in memory. */
const KEPT_STRINGS = 4096;
const ESCAPE = /_x([0-9a-f]{4})_/gi;

/** Collects a cell's value or a string's runs, and leaves out its formula and its phonetic hints. */
export class TextCollector {
  private text = '';
  private inText = false;
  private inHint = false;

  open(name: string): void {
    if (name === 'rPh') this.inHint = true;
    this.inText = (name === 'v' || name === 't') && !this.inHint;
  }

  add(text: string): void {
    if (this.inText) this.text += text;
    if (this.text.length > MAX_CELL_CHARACTERS) throw new Error(`a cell has over ${MAX_CELL_CHARACTERS} characters`);
  }

  close(name: string): void {
    if (name === 'rPh') this.inHint = false;
    this.inText = false;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text.includes('_x') ? text.replace(ESCAPE, (_, hex) => String.fromCharCode(parseInt(hex, 16))) : text;
  }
}

/** The strings that cells refer to by number. There is one for every SKU, so they go to disk. */
export class SharedStrings {
  private readonly db = openScratch('CREATE TABLE strings (id INTEGER PRIMARY KEY, text TEXT)');
  private readonly select: Statement<[number], string> = this.db
    .prepare<[number], string>('SELECT text FROM strings WHERE id = ?')
    .pluck();
  private readonly kept: (string | undefined)[] = [];

  async load(workbook: Package, part: string): Promise<void> {
    const insert = this.db.prepare('INSERT INTO strings VALUES (?, ?)');
    const collector = new TextCollector();
    let id = 0;
    await workbook.read(part, {
      open: (name) => collector.open(name),
      text: (text) => collector.add(text),
      close: (name) => (name === 'si' ? insert.run(id++, collector.take()) : collector.close(name)),
    });
  }

  get(id: number): string {
    const text = this.kept[id] ?? this.select.get(id);
    if (text === undefined) throw new Error(`a cell refers to string ${id}, which is missing`);
    if (id < KEPT_STRINGS && text.length < 100) this.kept[id] = text;
    return text;
  }

  close(): void {
    this.db.close();
  }
}
