import type { Database, Statement } from 'better-sqlite3';
import { fold } from './fold';

/** Stands before and after each identifier, so that a whole one, or its start, is a part of the text like any other. */
const EDGE = '\u0001';
/** A word of one or two letters is looked up as the trigrams that start with it. With more, it is common. */
const MAX_COMPLETIONS = 48;
/** How many candidates are checked to put whole identifiers and their starts first. */
const RANKED_CANDIDATES = 2000;
/** A list sorts up to this many candidates. With more, it reads in its own order until its page is full. */
const SORTED_CANDIDATES = 10_000;

/** SQL that holds for a row `doc` whose text has some words, with its parameters. */
type Test = Readonly<{ sql: string; params: readonly string[] }>;
/** `candidates` are the ids of all the rows that may pass, or null if they are many. */
export type TextFilter = Test & Readonly<{ candidates: number[] | null }>;

/** The end is padded, so that every letter starts a trigram. */
export function textOf(identifiers: readonly (string | null)[], name: string | null = null): string {
  const marked = identifiers.flatMap((each) => (each === null ? [] : EDGE + fold(each)));
  return `${marked.join('')}${EDGE}${name === null ? '' : ` ${fold(name)}`}  `;
}

/** It keeps no positions, which makes it small and quick to write. So each candidate is checked against its text. */
export function textIndexSql(table: string): string {
  return `
    CREATE VIRTUAL TABLE ${table}_text USING fts5(
      text, tokenize = 'trigram case_sensitive 1', content = '', detail = none, columnsize = 0);
    CREATE VIRTUAL TABLE ${table}_trigrams USING fts5vocab(${table}_text, instance);`;
}

/** Finds the rows of a table by any part of their `text` column. */
export class TextIndex {
  private readonly changes = new Map<number, Readonly<{ before: string | null; after: string | null }>>();
  private readonly add: Statement<[number, string]>;
  private readonly remove: Statement<[number, string]>;
  private readonly nextTrigram: Statement<[string], string>;
  private readonly candidates: Statement<[string, number], number>;

  constructor(
    private readonly db: Database,
    private readonly table: string,
  ) {
    const index = `${table}_text`;
    this.add = db.prepare(`INSERT INTO ${index} (rowid, text) VALUES (?, ?)`);
    this.remove = db.prepare(`INSERT INTO ${index} (${index}, rowid, text) VALUES ('delete', ?, ?)`);
    this.nextTrigram = db.prepare<[string], string>(`SELECT term FROM ${table}_trigrams WHERE term >= ?`).pluck();
    this.candidates = db.prepare<[string, number], number>(`SELECT rowid FROM ${index}(?) LIMIT ?`).pluck();
  }

  change(id: number, before: string | null, after: string | null): void {
    if (before !== after) this.changes.set(id, { before: (this.changes.get(id) ?? { before }).before, after });
  }

  /** FTS5 starts a new segment whenever an id is lower than the last, so changes are written together and in order. */
  *write(): Generator<void> {
    for (const [id, { before, after }] of [...this.changes].sort(([a], [b]) => a - b)) {
      if (before !== null) this.remove.run(id, before);
      if (after !== null) this.add.run(id, after);
      yield;
    }
    this.changes.clear();
  }

  /** The ids of the rows that have every word: a whole identifier first, then its start, and within each the newest. */
  find(query: string, limit: number): number[] {
    const whole = fold(query);
    if (whole === '') return [];
    const found = new Set<number>();
    const passes = [
      [[EDGE + whole + EDGE], RANKED_CANDIDATES],
      [[EDGE + whole], RANKED_CANDIDATES],
      [wordsOf(query), -1],
    ] as const;
    for (const [words, most] of passes) {
      if (found.size < limit) for (const id of this.newest(words, most, limit + found.size)) found.add(id);
    }
    return [...found].slice(0, limit);
  }

  filter(query: string): TextFilter {
    const words = wordsOf(query);
    const match = this.matchOf(words);
    const candidates = match === null ? null : this.candidates.all(match, SORTED_CANDIDATES);
    return { ...testOf(words), candidates: candidates?.length === SORTED_CANDIDATES ? null : candidates };
  }

  private newest(words: readonly string[], mostCandidates: number, limit: number): number[] {
    const { sql, params } = testOf(words);
    const match = this.matchOf(words);
    const from = match === null ? this.table : `${this.table}_text(?)`;
    const select = `SELECT doc.id FROM (SELECT rowid AS id FROM ${from} ORDER BY rowid DESC LIMIT ${mostCandidates}) AS candidate
      CROSS JOIN ${this.table} AS doc USING (id) WHERE ${sql} AND doc.body IS NOT NULL LIMIT ${limit}`;
    return this.db
      .prepare<string[], number>(select)
      .pluck()
      .all(...(match === null ? [] : [match]), ...params);
  }

  /** The FTS5 query for the rows that may have all the words, or null if any row may. */
  private matchOf(words: readonly string[]): string | null {
    const terms = words.flatMap((word) => {
      const letters = [...word];
      if (letters.length >= 3) return letters.slice(2).map((_, at) => quoted(letters.slice(at, at + 3).join('')));
      const completions = this.completions(word);
      if (completions.length > MAX_COMPLETIONS) return [];
      return `(${(completions.length > 0 ? completions : [EDGE.repeat(3)]).map(quoted).join(' OR ')})`;
    });
    return terms.length > 0 ? [...new Set(terms)].join(' AND ') : null;
  }

  private completions(start: string): string[] {
    const found: string[] = [];
    for (let term = this.nextTrigram.get(start); term?.startsWith(start); term = this.nextTrigram.get(term + EDGE)) {
      if (found.push(term) > MAX_COMPLETIONS) break;
    }
    return found;
  }
}

function wordsOf(query: string): string[] {
  return [...new Set(fold(query).split(' '))].filter(Boolean);
}

function testOf(words: readonly string[]): Test {
  return { sql: words.map(() => 'instr(doc.text, ?)').join(' AND ') || 'true', params: words };
}

/** Inside quotes, nothing is an operator of FTS5. */
function quoted(trigram: string): string {
  return `"${trigram.replaceAll('"', '""')}"`;
}
