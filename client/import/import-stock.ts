import type { Settings } from '../../domain/settings';
import type { Connection } from '../../runtime/service';
import type { ColumnFlags } from '../../stock-files/columns';
import { DEFAULT_WAREHOUSE } from '../../stock-files/row-reader';
import { checkOptionalSignature, recordAction } from '../actions/actions';
import type { Signature } from '../admin/operator';
import { type Imported, type ImportOptions, importFile } from './import-file';
import { type Review, review } from './review';

export type Deployment = Readonly<{ connection: Connection; settings: Settings }>;

export type ImportRequest = ColumnFlags &
  Partial<Signature> &
  Omit<ImportOptions, 'columns' | 'settings' | 'now' | 'review' | 'beforeSending'> &
  Readonly<{ dryRun?: boolean; yes?: boolean }>;

/** Reads a stock file, compares it with the book, and sends it unless that objects. A dry run needs no deployment. */
export function importStock(deployment: Deployment | null, path: string, request: ImportRequest): Promise<Imported> {
  const { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn, by, reason, name = path } = request;
  checkOptionalSignature(request);
  const reading = { ...request, columns: { skuColumn, quantityColumn, warehouseColumn, binColumn, channelColumn } };
  if (!deployment) return importFile(path, { ...reading, settings: null, now: Date.now() }, null);
  const { connection, settings } = deployment;
  const options: ImportOptions = {
    ...reading,
    settings,
    now: connection.clock.now(),
    review(draft, chunks, { columns }): Promise<Review> {
      const defaultWarehouse = request.warehouse === undefined && columns.warehouse === null ? DEFAULT_WAREHOUSE : null;
      return review(connection, draft, chunks, { ...request, settings, defaultWarehouse });
    },
    beforeSending: (id) => recordAction(connection, { action: 'import', subject: id, detail: name, by, reason }),
  };
  return importFile(path, options, request.dryRun ? null : connection);
}
