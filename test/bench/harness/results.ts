import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { version } from '../../../package.json';
import type { Figure } from './figures';

export type Result = { machine: string; runs: number; figures: Figure[] };

/** Each scale has its own file, so that a trial never replaces a real result. */
const fileOf = (scale: number) => join(__dirname, `../../../.local/bench/scale-${scale}.json`);

export function readResults(scale: number): Record<string, Result> {
  return existsSync(fileOf(scale)) ? JSON.parse(readFileSync(fileOf(scale), 'utf8')) : {};
}

export function saveResult(suite: string, { scale, runs }, figures: Figure[]): void {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const machine = `${version} on ${cpus().length} cores (${cpus()[0].model}), ${memory}, Node ${process.versions.node}`;
  const results = { ...readResults(scale), [suite]: { machine, runs, figures } };
  mkdirSync(dirname(fileOf(scale)), { recursive: true });
  writeFileSync(fileOf(scale), JSON.stringify(results, null, 2));
}
