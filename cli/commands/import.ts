import { type Command, Option } from 'commander';
import { command } from '../command';
import { decimalOption, encodingOption, nameOption, optionallySigned, timeOption } from '../options';

export function declare(program: Command): void {
  const example = 'stockline import stock.xlsx --warehouse leeds --counted-at 2026-03-01T06:00Z --dry-run';
  optionallySigned(command(program, 'import <file>', 'send a CSV, TSV or xlsx stock file as a snapshot', example))
    .option('--warehouse <name>', 'the warehouse of rows that name none (default: main)', nameOption)
    .option('--channel <name>', 'set the stock of rows that name no channel aside for this one', nameOption)
    .option('--counted-at <time>', "when the stock was counted (default: the file's modification time)", timeOption)
    .option('--complete', 'count as zero whatever the file leaves out of the warehouses that it names')
    .option('--dry-run', 'show the columns, the totals and what would change, and send nothing')
    .option('--yes', 'send a file that zeroes a great deal, repeats the last one, or opens a warehouse by accident')
    .option('--skipped <file>', 'write every skipped line and its reason to a CSV file')
    .option('--json', 'print the totals as JSON')
    .optionsGroup('Reading the file:')
    .option('--sku-column <column>', 'the column of SKUs, by its header or its letter')
    .option('--quantity-column <column>', 'the column of units on hand; repeat it for a column per warehouse', collect)
    .option('--warehouse-column <column>', 'the column of warehouses, or "" for none')
    .option('--bin-column <column>', 'a column whose rows are summed for a position, or "" for none')
    .option('--channel-column <column>', 'the column of channels that stock is set aside for, or "" for none')
    .addOption(
      new Option('--repeats <rule>', 'what counts when rows of one position disagree').choices(['sum', 'lowest']),
    )
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--encoding <name>', 'the encoding of a text file, such as windows-1250 (default: utf-8)', encodingOption)
    .addOption(decimalOption())
    .option('--exact-names', 'take names that look alike, such as Main and MAIN, to be different')
    .action(async (file, flags) => (await import('../import/run.js')).runImport(file, flags));
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
