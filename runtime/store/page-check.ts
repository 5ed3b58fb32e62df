import { once } from 'node:events';
import { statSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { SQLITE_PACKAGE, Sqlite } from '../sqlite';

/** A smaller file is checked sooner than a thread starts. */
const THREAD_FROM_BYTES = 4 * 2 ** 20;

/**
 * Whether the file exists, and SQLite finds no broken page or index in it. That is one call, which reads the whole
 * file, so a large one is checked in another thread, and this one keeps up its heartbeats.
 */
export async function hasSoundPages(path: string): Promise<boolean> {
  try {
    if (statSync(path).size < THREAD_FROM_BYTES) return checkPages(Sqlite, path);
    const code = `const { parentPort, workerData: [library, path] } = require('node:worker_threads');
      parentPort.postMessage((${checkPages})(require(library), path));`;
    const worker = new Worker(code, { eval: true, workerData: [require.resolve(SQLITE_PACKAGE), path] });
    return (await once(worker, 'message'))[0];
  } catch {
    return false;
  }
}

/** Its source is sent to the thread, so it may use nothing but its arguments. */
function checkPages(Database: typeof Sqlite, path: string): boolean {
  const db = new Database(path, { timeout: 0 });
  try {
    return db.pragma('integrity_check(1)', { simple: true }) === 'ok';
  } finally {
    db.close();
  }
}
