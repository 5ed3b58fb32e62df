import { publishedSettings } from '../../../client/admin/settings';
import { withConnection } from '../../../client/connect';
import { type ImportRequest, importStock } from '../../../client/import/import-stock';
import { viewOf } from '../../../client/import/import-view';
import { type ErrorCode, StocklineError } from '../../../runtime/errors';
import type { ImportView } from '../../../schemas/queries/import-views';

// The program that imports one uploaded file, and exits.

export type Job = Readonly<{ path: string; request: ImportRequest }>;
export type Outcome = Readonly<{ view: ImportView } | { code: ErrorCode; message: string }>;

async function work({ path, request }: Job): Promise<Outcome> {
  try {
    return await withConnection(async (connection) => {
      const deployment = { connection, settings: await publishedSettings(connection) };
      return { view: viewOf(await importStock(deployment, path, request)) };
    });
  } catch (error) {
    if (!(error instanceof StocklineError)) throw error;
    return { code: error.code, message: error.message };
  }
}

process.once('message', async (job: Job) => process.send?.(await work(job), () => process.exit()));
