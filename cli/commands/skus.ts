import type { Command } from 'commander';
import { StocklineError } from '../../runtime/errors';
import { command, connected } from '../command';
import { countOption } from '../options';
import { print, printJson, printTable } from '../output';

export function declare(program: Command): void {
  const group = command(program, 'skus', 'look at the catalogue', 'stockline skus waiting');
  command(group, 'waiting', 'list the SKUs that have stock and no catalogue entry', 'stockline skus waiting -n 20')
    .option('-n, --first <count>', 'how many to show', countOption, 100)
    .option('--json', 'print JSON')
    .action(waiting);
  command(group, 'show <sku>', "print a SKU's catalogue entry as JSON", 'stockline skus show MUG-1').action(show);
}

async function waiting({ first, json }: Readonly<{ first: number; json?: boolean }>): Promise<void> {
  const { waitingSkus } = await import('../../client/queries/catalog.js');
  const skus = await connected((connection) => waitingSkus(connection, first));
  const rows = skus.map(({ sku, since }) => [sku, since]);
  if (json) await printJson(skus);
  else await (rows.length > 0 ? printTable(['SKU', 'SINCE'], rows) : print('No SKU is waiting for the catalogue.'));
}

async function show(sku: string): Promise<void> {
  const { catalogEntry } = await import('../../client/queries/catalog.js');
  const entry = await connected((connection) => catalogEntry(connection, sku));
  if (!entry) throw new StocklineError('not_found', `${JSON.stringify(sku)} is not in the catalogue`);
  await printJson(entry);
}
