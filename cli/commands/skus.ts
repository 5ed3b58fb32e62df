import { type Command, Option } from 'commander';
import { notFound } from '../../runtime/errors';
import { command, connected } from '../command';
import { countOption, decimalOption, encodingOption, optionallySigned, signed } from '../options';
import { print, printJson, printTable } from '../output';

const views = (): Promise<typeof import('../views/skus.js')> => import('../views/skus.js');
const edits = (): Promise<typeof import('../views/catalog-edits.js')> => import('../views/catalog-edits.js');

export function declare(program: Command): void {
  const group = command(program, 'skus', 'look at and change the catalogue', 'stockline skus list');
  command(group, 'list', 'list the catalogue', 'stockline skus list --csv > catalogue.csv')
    .option('--prefix <text>', 'only the SKUs that start with this')
    .addOption(new Option('--csv', 'print CSV, which "skus import" reads back').conflicts('json'))
    .option('--json', 'print JSON')
    .action(async (options) => (await views()).list(options));
  command(
    group,
    'unmatched',
    'list the SKUs that are needed and that no warehouse has, with the likeliest match',
    'stockline skus unmatched',
  )
    .option('-n, --first <count>', 'how many to show', countOption, 100)
    .option('--json', 'print JSON')
    .action(async (options) => (await views()).unmatched(options));
  signed(
    command(
      group,
      'remove <sku>',
      'take an empty SKU out of the catalogue and of every list',
      'stockline skus remove MUG-TYPO --reason "a typo"',
    ),
  ).action(async (sku, options) => (await views()).remove(sku, options));
  const mapping = 'stockline skus map AMZ-77 MUG-1 --reason "the code on Amazon"';
  signed(command(group, 'map <code> <sku>', 'make a code another name for a SKU', mapping)).action(
    async (code, sku, options) => (await edits()).map(code, sku, options),
  );
  const kit = 'stockline skus kit SET "MUG-1:1; TEA:2" --reason "a new gift set"';
  signed(
    command(group, 'kit <sku> <parts>', 'replace the parts of a kit; with "" it is plain stock again', kit),
  ).action(async (sku, parts, options) => (await edits()).kit(sku, parts, options));
  const example = 'stockline skus import kits.xlsx --dry-run';
  optionallySigned(
    command(group, 'import <file>', 'change the fields that a CSV, TSV or xlsx file has columns for', example),
  )
    .option('--dry-run', 'show the columns and what would change, and send nothing')
    .option('--json', 'print JSON')
    .optionsGroup('Reading the file:')
    .option('--sku-column <column>', 'the column of SKUs, by its header or its letter')
    .option('--name-column <column>', 'the column of names, or "" for none')
    .option('--same-as-column <column>', 'the column of the SKUs that these are other names for')
    .option('--components-column <column>', "the column that lists a kit's parts, as MUG:1; TEA:2")
    .option('--part-column <column>', 'the column of parts, in a file that has a row for each')
    .option('--quantity-column <column>', 'the column that says how much of that part one kit holds')
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--encoding <name>', 'the encoding of a text file, such as windows-1250 (default: utf-8)', encodingOption)
    .addOption(decimalOption())
    .action(async (file, flags) => (await import('../import/catalog.js')).runCatalogImport(file, flags));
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
  if (!entry) throw notFound(`${JSON.stringify(sku)} is not in the catalogue`);
  await printJson(entry);
}
