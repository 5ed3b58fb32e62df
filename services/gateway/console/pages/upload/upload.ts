import type { ImportView } from '../../../../../schemas/queries/import-views';
import type { ImportQuery } from '../../../routes/imports';
import type { Signed } from '../../parts/action';
import { type Query, search } from '../../parts/address';
import { call } from '../../parts/api';

export type { ImportView };
export type Upload = Readonly<{ file: File; query: ImportQuery }>;

/** The form's fields, by the options that they stand for. */
export const LABELS = {
  countedAt: 'Counted at',
  warehouse: 'Warehouse',
  channel: 'Set aside for the channel',
  skuColumn: 'Column of SKUs',
  quantityColumn: 'Column of units',
  warehouseColumn: 'Column of warehouses',
  binColumn: 'Column of bins',
  channelColumn: 'Column of channels',
  sheet: 'Sheet',
  encoding: 'Encoding',
  repeats: 'Repeated rows',
  decimal: 'Decimal mark',
  exactNames: 'Names that look alike are different',
  yes: 'Send it anyway',
} satisfies Partial<Record<keyof ImportQuery, string>>;

export function preview({ file, query }: Upload): Promise<ImportView> {
  return postFile('/v1/imports/preview', file, query as Query);
}

export function send({ file, query }: Upload, signed: Signed, yes: boolean): Promise<ImportView> {
  return postFile('/v1/imports', file, { ...(query as Query), ...signed, yes });
}

async function postFile(path: string, body: File, query: Query): Promise<ImportView> {
  // A browser refuses to read a file that has changed since it was chosen, and `fetch` would blame the network.
  await body
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error('the file has changed or gone; choose it again');
    });
  const init = { method: 'POST', body, headers: { 'content-type': 'application/octet-stream' } };
  const response = await call('write', path + search(query), init, null).catch((error: Error) => {
    throw new Error(inFormWords(error.message));
  });
  const view: ImportView = await response.json();
  return { ...view, objections: view.objections.map(inFormWords) };
}

/** Advice names the command's options, and here they are fields. */
function inFormWords(message: string): string {
  const labels = new Map(Object.entries(LABELS));
  return message.replace(/(add )?--([a-z]+(?:-[a-z]+)*)/g, (flag, add: string | undefined, name: string) => {
    const label = labels.get(name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()));
    return label ? `${add ? 'choose ' : ''}“${label}”` : flag;
  });
}
