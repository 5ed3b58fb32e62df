import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from './figures';

const TICKS_PER_SECOND = 100;
const QUIET_WINDOW_MS = 300;
const QUIET_SHARE = 0.15;
const QUIET_TIMEOUT_MS = 15_000;

/** A process or a thread may end at any moment, and then it has nothing to say. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function withDescendants(pids: number[]): number[] {
  const childrenOf = (pid: number) => readProc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return pids.flatMap((pid) => [pid, ...withDescendants(childrenOf(pid))]);
}

export function cpuSeconds(pids: number[]): number {
  const userAndSystemTicks = (pid: number) => readProc(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 13);
  return sum(withDescendants(pids).flatMap(userAndSystemTicks).map(Number)) / TICKS_PER_SECOND;
}

/** The sum of each process's highest resident size. */
export function peakMb(pids: number[]): number {
  const peakKb = (pid: number) => Number(/VmHWM:\s*(\d+)/.exec(readProc(`${pid}/status`))?.[1] ?? 0);
  return sum(withDescendants(pids).map(peakKb)) / 1024;
}

/** Waits out compaction and other deferred work, so that it is charged to the workload that caused it. */
export async function untilQuiet(pids: number[], timeoutMs = QUIET_TIMEOUT_MS): Promise<void> {
  for (let waited = 0; waited < timeoutMs; waited += QUIET_WINDOW_MS) {
    const before = cpuSeconds(pids);
    await sleep(QUIET_WINDOW_MS);
    if (cpuSeconds(pids) - before < (QUIET_SHARE * QUIET_WINDOW_MS) / 1000) return;
  }
}

export function diskMb(paths: string[]): number {
  const lines = execFileSync('du', ['-skc', ...paths], { encoding: 'utf8', stdio: 'pipe' }).trim();
  return Number.parseInt(lines.split('\n').at(-1), 10) / 1024;
}

/** The broker that `make up` started, which names its folder on its command line. */
export function localBroker() {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const folder = /-Dstockline\.state=([^\0]+)\0.*\0kafka\.Kafka\0/.exec(readProc(`${pid}/cmdline`))?.[1];
    if (!folder) continue;
    const data = join(folder, 'data');
    const foldersOf = (prefix: string) =>
      readdirSync(data).flatMap((name) => (name.startsWith(prefix) ? join(data, name) : []));
    return { pid: Number(pid), foldersOf, diskMb: (prefix: string) => diskMb(foldersOf(prefix)) };
  }
  throw new Error('the broker of "make up" is not running');
}
