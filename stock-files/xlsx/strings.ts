import { openScratch } from '../../runtime/store/scratch';
import type { Package } from './package';

/** Excel's own limit. */
const MAX_CELL_CHARACTERS = 32_767;
/** Headers and the names that every row repeats come first, so only the first strings are kept in memory. */
const KEPT_STRINGS = 4096;
/** Strings are numbered in the order of their first use, so one read from disk serves the next rows too. */
const PAGE_STRINGS = 32;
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
  private readonly db = openScratch('CREATE TABLE pages (id INTEGER PRIMARY KEY, strings TEXT)');
  private readonly select = this.db.prepare<[number], string>('SELECT strings FROM pages WHERE id = ?').pluck();
  private readonly kept: (string | undefined)[] = [];
  private page: readonly string[] = [];
  private pageId = -1;

  async load(workbook: Package, part: string): Promise<void> {
    const insert = this.db.prepare('INSERT INTO pages VALUES (?, ?)');
    const collector = new TextCollector();
    const strings: string[] = [];
    let pages = 0;
    const store = (): unknown => insert.run(pages++, JSON.stringify(strings.splice(0)));
    await workbook.read(part, {
      open: (name) => collector.open(name),
      text: (text) => collector.add(text),
      close(name): void {
        if (name !== 'si') collector.close(name);
        else if (strings.push(collector.take()) === PAGE_STRINGS) store();
      },
    });
    store();
  }

  get(id: number): string {
    const text = this.kept[id] ?? this.pageOf(id)[id % PAGE_STRINGS];
    if (text === undefined) throw new Error(`a cell refers to string ${id}, which is missing`);
    if (id < KEPT_STRINGS && text.length < 100) this.kept[id] = text;
    return text;
  }

  close(): void {
    this.db.close();
  }

  private pageOf(id: number): readonly string[] {
    const pageId = Math.floor(id / PAGE_STRINGS);
    if (pageId !== this.pageId) this.page = JSON.parse(this.select.get(pageId) ?? '[]');
    this.pageId = pageId;
    return this.page;
  }
}
