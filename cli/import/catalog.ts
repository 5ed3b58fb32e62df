import { basename } from 'node:path';
import { recordAction } from '../../client/actions/actions';
import { type CatalogPlan, planChanges, sendPlan } from '../../client/admin/change-catalog';
import type { Signature } from '../../client/admin/operator';
import { namesDeployment, withConnection } from '../../client/connect';
import { requireRunning } from '../../client/running';
import type { Connection } from '../../runtime/service';
import { type CatalogFile, type CatalogOptions, readCatalogFile } from '../../stock-files/catalog/catalog-file';
import { columnName, columnNames } from '../../stock-files/header';
import { badFile, quoted } from '../../stock-files/rows';
import type { JsonFlag } from '../options';
import { plural, print, printJson, safeText, warn } from '../output';

const LISTED = 20;

type Flags = CatalogOptions & JsonFlag & Partial<Signature> & Readonly<{ dryRun?: boolean }>;
export type CatalogImport = Readonly<{
  file: CatalogFile;
  plan: CatalogPlan;
  skipped: readonly Readonly<{ line: number; reason: string }>[];
  /** The SKUs whose records were sent, and did not take effect. */
  refused: readonly string[];
}>;

export async function runCatalogImport(path: string, flags: Flags): Promise<void> {
  const offline = flags.dryRun && !namesDeployment();
  const result = await (offline
    ? importCatalog(null, path, flags)
    : withConnection((to) => importCatalog(to, path, flags)));
  const { plan, skipped, refused } = result;
  const summary = summarise(result, flags).map(safeText).join('\n');
  await (flags.json ? warn(summary) : print(summary));
  if (flags.json) {
    const entries = plan.entries.map(({ entry: { updatedAt, ...entry } }) => entry);
    await printJson({ ...totalsOf(plan), skipped, refused, unknown: plan.unknown, ...(flags.dryRun && { entries }) });
  }
  if (refused.length > 0) throw badFile(`${abridged(refused)} did not take effect; "stockline dead-letters" says why`);
}

export async function importCatalog(connection: Connection | null, path: string, flags: Flags): Promise<CatalogImport> {
  const file = await readCatalogFile(path, flags);
  if (file.skus.size === 0) throw badFile('no row has a SKU');
  if (connection) await requireRunning(connection, 'skus');
  const sound = [...file.skus].filter(([, { fault }]) => fault === null);
  const plan = await planChanges(connection, new Map(sound.map(([sku, { change }]) => [sku, change])));
  const faulty = [...file.skus].flatMap(([sku, { line, fault }]) => {
    const reason = fault ?? plan.faults.get(sku);
    return reason ? { line, reason: `${quoted(sku)} is left as it is: ${reason}` } : [];
  });
  const skipped = [...file.skipped, ...faulty].sort((a, b) => a.line - b.line);
  if (!connection || flags.dryRun) return { file, plan, skipped, refused: [] };
  const { by, reason } = flags;
  const detail = abridged(plan.entries.map(({ entry }) => entry.sku));
  if (plan.entries.length > 0)
    await recordAction(connection, { action: 'edit_catalog', subject: basename(path), detail, by, reason });
  return { file, plan, skipped, refused: await sendPlan(connection, plan) };
}

function totalsOf({ entries, unchanged }: CatalogPlan): Readonly<Record<'added' | 'changed' | 'unchanged', number>> {
  const added = entries.filter(({ fields }) => fields === null).length;
  return { added, changed: entries.length - added, unchanged };
}

function summarise({ file: { headers, columns }, plan, skipped }: CatalogImport, { dryRun }: Flags): string[] {
  const read = Object.entries(columns).map(([field, index]) => `${field} is ${columnName(headers, index)}`);
  const ignored = [...headers.keys()].filter(
    (index) => headers[index] !== '' && !Object.values(columns).includes(index),
  );
  const changes = plan.entries.flatMap(({ entry, fields }) =>
    fields ? `${quoted(entry.sku)}: ${fields.join(', ')}` : [],
  );
  const { added, changed, unchanged } = totalsOf(plan);
  return [
    `Columns: ${read.join('; ')}`,
    ...(ignored.length > 0 ? [`Ignored: ${columnNames(headers, ignored)}`] : []),
    ...listed(
      'Skipped',
      skipped.map(({ line, reason }) => `line ${line}: ${reason}`),
    ),
    ...listed('Changes', changes),
    ...(plan.unknown.length > 0 ? [`Not in the catalogue, so check their spelling: ${abridged(plan.unknown)}`] : []),
    `${dryRun ? 'Dry run: would send' : 'Sent'} ${plural(added, 'new SKU')} and ${plural(changed, 'change')}, and left ${unchanged.toLocaleString('en')} unchanged.`,
  ];
}

function listed(title: string, lines: readonly string[]): string[] {
  const more = lines.length > LISTED ? [`and ${plural(lines.length - LISTED, 'other')}`] : [];
  return lines.length === 0 ? [] : [`${title}:`, ...[...lines.slice(0, LISTED), ...more].map((line) => `  ${line}`)];
}

function abridged(skus: readonly string[]): string {
  return (
    skus.slice(0, LISTED).map(quoted).join(', ') +
    (skus.length > LISTED ? ` and ${plural(skus.length - LISTED, 'other')}` : '')
  );
}
