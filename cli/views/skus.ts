import type { Signature } from '../../client/admin/operator';
import { removeSku } from '../../client/admin/remove-sku';
import { withConnection } from '../../client/connect';
import { allEntries, type CatalogEntry } from '../../client/queries/catalog';
import { unmatchedSkus } from '../../client/queries/unmatched';
import { writeChannels, writeComponents } from '../../stock-files/catalog/lists';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import type { JsonFlag } from '../options';
import { plural, print, printJson, printTable, safeText, warn } from '../output';

const TABLE: Layout<CatalogEntry> = {
  headings: ['SKU', 'NAME', 'IS', 'CHANNELS'],
  rows: (entry) => [[entry.sku, entry.name, kindOf(entry), entry.channels ? writeChannels(entry.channels) : 'all']],
};

/** `skus import` reads this back. */
const CSV: Layout<CatalogEntry> = {
  headings: [
    ...['sku', 'name', 'components', 'same_as', 'tracked', 'backorder_limit', 'low_stock', 'channels'],
    ...['buffer_min_units', 'buffer_percent', 'buffer_sync_cover', 'buffer_last_units_channel'],
  ],
  rows: ({ sku, name, components, sameAs, tracked, backorderLimit, lowStock, channels, buffer }) => [
    [
      ...[sku, name, components && writeComponents(components), sameAs, tracked === false ? 'no' : 'yes'],
      ...[backorderLimit, lowStock, channels && writeChannels(channels)],
      ...[buffer?.minUnits, buffer?.percent, buffer?.syncCover, buffer?.lastUnitsChannel].map((cell) => cell ?? null),
    ],
  ],
};

function kindOf({ components, sameAs, tracked }: CatalogEntry): string {
  if (components) return `a kit of ${components.map(({ sku, quantity }) => `${quantity} x ${sku}`).join(', ')}`;
  if (sameAs !== null) return `another name for ${sameAs}`;
  return tracked === false ? 'untracked' : 'stock';
}

export function list({ prefix, csv, json }: JsonFlag & Readonly<{ prefix?: string; csv?: boolean }>): Promise<void> {
  return withConnection((connection) => {
    const batches = allEntries(connection, prefix);
    if (json) return printJsonList(batches);
    return csv ? printCsv(batches, CSV) : printTables(batches, TABLE);
  });
}

export async function unmatched({ first, json }: JsonFlag & Readonly<{ first: number }>): Promise<void> {
  const { total, skus } = await withConnection((connection) => unmatchedSkus(connection, { limit: first }));
  if (total > skus.length) warn(`These are ${skus.length} of ${plural(total, 'unmatched SKU')}; -n shows more.`);
  if (json) return printJson(skus);
  if (total === 0) return print('No SKU is unmatched.');
  const rows = skus.map(({ sku, reserved, shipped, channels, isPart, likeliest }) => {
    return [sku, reserved, shipped, [...channels, ...(isPart ? ['a kit or name'] : [])].join(', ') || null, likeliest];
  });
  await printTable(['SKU', 'RESERVED', 'SHIPPED', 'NEEDED BY', 'LIKELIEST MATCH'], rows);
}

export async function remove(sku: string, { json, ...signature }: Signature & JsonFlag): Promise<void> {
  const removed = await withConnection((connection) => removeSku(connection, { ...signature, sku }));
  await (json ? printJson(removed) : print(`Removed ${safeText(sku)}. Its history stays.`));
}
