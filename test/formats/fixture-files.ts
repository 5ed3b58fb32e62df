import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { version } from '../../package.json';

/** It has a folder for each release. Only that of the release being worked on is ever written again. */
export const FIXTURES = join(__dirname, 'fixtures');
export const CURRENT = join(FIXTURES, version);

/** The format level of each release. Their fixtures are what users have stored, so they are never written again. */
export const RELEASED: Record<string, number> = { '0.1.0': 1, '0.2.0': 1 };

/** SQLite's files are mostly empty pages, so the repository keeps them compressed. */
export function packData(from: string, to: string): void {
  copyEach(from, (name, bytes) => [join(to, `${name}.gz`), gzipSync(bytes)], /\.sqlite(-wal)?$/);
}

export function unpackData(from: string, to: string): void {
  copyEach(from, (name, bytes) => [join(to, name.slice(0, -'.gz'.length)), gunzipSync(bytes)], /\.gz$/);
}

function copyEach(from: string, convert: (name: string, bytes: Buffer) => [string, Buffer], wanted: RegExp): void {
  for (const name of readdirSync(from, { recursive: true, encoding: 'utf8' })) {
    if (!wanted.test(name) || statSync(join(from, name)).size === 0) continue;
    const [path, bytes] = convert(name, readFileSync(join(from, name)));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
}
