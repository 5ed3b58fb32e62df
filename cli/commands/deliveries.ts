import { type Command, Option } from 'commander';
import { command } from '../command';
import { decimalOption, encodingOption, nameOption, optionallySigned, signed, timeOption } from '../options';

const views = (): Promise<typeof import('../views/deliveries.js')> => import('../views/deliveries.js');

export function declare(program: Command): void {
  const group = command(program, 'deliveries', 'list and import purchase orders and transfers', 'stockline deliveries');
  const list = group.command('list', { isDefault: true }).description('show the open deliveries, the soonest first');
  list
    .addHelpText('after', '\nExample:\n  stockline deliveries list --all')
    .option('--all', 'also those that have arrived or been closed')
    .option('--json', 'print JSON')
    .action(async (options) => (await views()).list(options));
  command(group, 'show <id>', 'show what has become of each line of a delivery', 'stockline deliveries show PO-1042')
    .option('--json', 'print JSON')
    .action(async (id, options) => (await views()).show(id, options));
  const closes = 'say that nothing more of a delivery will come';
  const short = 'stockline deliveries close PO-1042 --reason "the rest is discontinued"';
  signed(command(group, 'close <id>', closes, short)).action(async (deliveryId, options) =>
    (await views()).close({ ...options, deliveryId }),
  );
  const later = 'stockline deliveries reschedule PO-1042 --due 2026-03-20 --reason "held at customs"';
  signed(command(group, 'reschedule <id>', 'give what is still to come a new date', later))
    .requiredOption('--due <time>', 'when it is now due', timeOption)
    .action(async (deliveryId, options) => (await views()).reschedule({ ...options, deliveryId, dueAt: options.due }));

  const example = 'stockline deliveries import open-orders.xlsx --to leeds --dry-run';
  const importing = optionallySigned(
    command(group, 'import <file>', 'send the deliveries in a CSV, TSV or xlsx file', example),
  )
    .addOption(
      new Option('--type <type>', 'what the rows report')
        .choices(['expected', 'dispatched', 'received'])
        .default('expected'),
    )
    .option('--id <id>', 'the delivery of rows that name none', nameOption)
    .option('--to <warehouse>', 'where rows that name no warehouse go', nameOption)
    .option('--from <warehouse>', 'where they come from, which makes them transfers', nameOption)
    .option('--due <time>', 'when rows that have no date are due', timeOption)
    .option('--reference <text>', 'names this dispatch or receipt; a receipt needs one', nameOption)
    .option('--occurred-at <time>', "when it happened (default: the file's modification time)", timeOption)
    .option('--dry-run', 'show the deliveries, and send nothing')
    .option('--json', 'print JSON')
    .optionsGroup('Reading the file:');
  const columns = {
    sku: 'SKUs',
    quantity: 'units',
    id: 'deliveries',
    to: 'destinations',
    from: 'origins',
    due: 'due dates',
  };
  for (const [name, what] of Object.entries(columns))
    importing.option(`--${name}-column <column>`, `the column of ${what}, by its header or its letter`);
  importing
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--encoding <name>', 'the encoding of a text file, such as windows-1250 (default: utf-8)', encodingOption)
    .addOption(decimalOption())
    .addOption(
      new Option('--dates <order>', 'whether the day or the month comes first in 03/04/2026').choices(['dmy', 'mdy']),
    )
    .action(async (file, flags) => (await import('../import/deliveries.js')).importDeliveries(file, flags));
}
