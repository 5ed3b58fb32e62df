import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** All that can be built again from the log. The embedded log lies beside it, and is the only copy of the stock. */
const CACHE_FOLDER = 'cache';

/** Where one partition keeps its SQLite file; null when there is no data directory. `name` is a service or its topic. */
export function cachePath(dataDir: string | null, name: string, partition: number): string | null {
  return dataDir === null ? null : join(dataDir, CACHE_FOLDER, name, `${partition}.sqlite`);
}

export function cachedPartitions(dataDir: string | null, service: string): number[] {
  if (dataDir === null) return [];
  const folder = join(dataDir, CACHE_FOLDER, service);
  mkdirSync(folder, { recursive: true });
  return readdirSync(folder).flatMap((name) => (/^\d+\.sqlite$/.test(name) ? [parseInt(name, 10)] : []));
}

/** Release 0.2.0 kept these folders beside the embedded log. */
export function moveOldCaches(dataDir: string | null, names: readonly string[]): void {
  if (dataDir === null) return;
  for (const name of names) {
    const [from, to] = [join(dataDir, name), join(dataDir, CACHE_FOLDER, name)];
    if (!statSync(from, { throwIfNoEntry: false })?.isDirectory()) continue;
    // A folder of that name with anything else in it is somebody else's.
    if (!readdirSync(from).every((file) => /^\d+\.sqlite(-\w+)?$/.test(file))) continue;
    mkdirSync(join(dataDir, CACHE_FOLDER), { recursive: true });
    rmSync(to, { recursive: true, force: true });
    renameSync(from, to);
  }
}
