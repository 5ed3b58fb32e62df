import { once } from 'node:events';
import type { Cell } from '../stock-files/csv-text';

export type { Cell };

const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/gu;
const COLUMN_GAP = '  ';

/** Spells out the characters with which a user's text could move the cursor, recolour the screen or reorder a line. */
export function safeText(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The same, for a message of several lines. */
export function safeLines(text: string): string {
  return text.split('\n').map(safeText).join('\n');
}

/** Lines up terminal-safe columns, with numbers on the right and a dash for a missing value. */
export function formatTable(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const texts = [headings, ...rows].map((row) => headings.map((_, column) => safeText(String(row[column] ?? '-'))));
  const columns = headings.map((_, column) => ({
    width: texts.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
    numeric: rows.some((row) => typeof row[column] === 'number'),
  }));
  const lines = texts.map((row) =>
    columns.map(({ width, numeric }, column) => {
      const text = row[column] ?? '';
      const padding = ' '.repeat(width - widthOf(text));
      return numeric ? padding + text : text + padding;
    }),
  );
  return lines.map((cells) => cells.join(COLUMN_GAP).trimEnd()).join('\n');
}

function widthOf(text: string): number {
  return [...text.replace(/\p{M}/gu, '').replace(WIDE, '__')].length;
}

/** Writes a line as it is. Await it in a loop, so that a slow reader cannot fill the memory. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

export function printTable(headings: readonly string[], rows: readonly (readonly Cell[])[]): Promise<void> {
  return print(formatTable(headings, rows));
}

/** The escapes of `safeText` are JSON's own, so a program reads the same value that a terminal safely shows. */
export function printJson(value: unknown): Promise<void> {
  return print(safeLines(JSON.stringify(value, null, 2)));
}

/** For remarks that must not mix with the result. */
export function warn(text: string): void {
  process.stderr.write(`${safeLines(text)}\n`);
}

export { plural } from '../domain/plural';
