import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { constants, setPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ImportRequest } from '../../../client/import/import-stock';
import { StocklineError } from '../../../runtime/errors';
import type { ImportView } from '../../../schemas/queries/import-views';
import { MAX_FILE_BYTES, MAX_IMPORT_HEAP_MIB, MAX_IMPORT_MS, MAX_QUEUED_MS } from '../limits';
import { Refusal } from '../refusal';
import type { Gateway } from '../route';
import { Semaphore } from '../semaphore';
import type { Job, Outcome } from './importer';

const oneAtATime = new Semaphore(1, MAX_QUEUED_MS);

/** The file goes straight to disk, and is gone when this returns, so any replica can take the next request. */
export function importUpload(gateway: Gateway, upload: IncomingMessage, request: ImportRequest): Promise<ImportView> {
  if (Number(upload.headers['content-length']) > MAX_FILE_BYTES) throw tooLarge();
  return oneAtATime.run(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'stockline-upload-'));
    try {
      const path = join(folder, 'file');
      await writeFile(path, chunksOf(upload));
      return await runImporter(gateway, { path, request });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

async function* chunksOf(upload: IncomingMessage): AsyncGenerator<Buffer> {
  let bytes = 0;
  try {
    // The connection must outlive a refusal, to carry it.
    for await (const chunk of upload.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > MAX_FILE_BYTES) break;
      yield chunk;
    }
  } catch {
    throw new Refusal(400, 'the request was cut off');
  }
  if (bytes > MAX_FILE_BYTES) throw tooLarge();
}

function tooLarge(): Refusal {
  return new Refusal(
    413,
    `a file may have at most ${MAX_FILE_BYTES / 2 ** 20} MiB; use "stockline import" for a larger one`,
  );
}

/** Sorting a large file blocks its thread for seconds, and the ledger may share ours. So it gets a process of its own. */
async function runImporter({ variables, logger }: Gateway, job: Job): Promise<ImportView> {
  const importer = fork(require.resolve('./importer'), {
    env: variables,
    execArgv: [`--max-old-space-size=${MAX_IMPORT_HEAP_MIB}`],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    timeout: MAX_IMPORT_MS,
  });
  const outcomes: Outcome[] = [];
  importer.on('message', (outcome: Outcome) => outcomes.push(outcome)).send(job);
  if (importer.pid) setPriority(importer.pid, constants.priority.PRIORITY_LOW);
  const [stderr] = await Promise.all([importer.stderr && text(importer.stderr), once(importer, 'close')]);
  const [outcome] = outcomes;
  if (outcome && 'view' in outcome) return outcome.view;
  if (outcome) throw new StocklineError(outcome.code, outcome.message);
  logger.error({ stderr: stderr?.slice(0, 4000), signal: importer.signalCode }, 'an import stopped');
  const sent = job.request.dryRun ? 'nothing was sent' : 'part of it may have been sent';
  throw new Refusal(500, `the import failed, or ran out of memory or time, and ${sent}; use "stockline import"`);
}
