import { type Edited, mapCode, setKit } from '../../client/admin/edit-catalog';
import type { Signature } from '../../client/admin/operator';
import { withConnection } from '../../client/connect';
import { wrongUsage } from '../../runtime/errors';
import { readComponents } from '../../stock-files/catalog/lists';
import type { JsonFlag } from '../options';
import { print, printJson, safeText } from '../output';

type Options = Signature & JsonFlag;

export async function map(sku: string, sameAs: string, options: Options): Promise<void> {
  const edited = await withConnection((connection) => mapCode(connection, { ...options, sku, sameAs }));
  await report(edited, `another name for ${sameAs}`, options);
}

export async function kit(sku: string, parts: string, options: Options): Promise<void> {
  const readNumber = (text: string): number | null => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : null);
  const components = parts.trim() === '' ? [] : readComponents(parts, readNumber);
  if (typeof components === 'string')
    throw wrongUsage(`${JSON.stringify(components)} is not a part; write them as MUG:1; TEA:2`);
  const edited = await withConnection((connection) => setKit(connection, { ...options, sku, components }));
  await report(edited, components.length > 0 ? `a kit of ${parts}` : 'not a kit', options);
}

function report(edited: Edited, what: string, { json }: JsonFlag): Promise<void> {
  return json ? printJson(edited) : print(safeText(`${edited.sku} is ${edited.changed ? 'now' : 'already'} ${what}.`));
}
