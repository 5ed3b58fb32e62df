import { Argument, type Command, Option } from 'commander';
import { command } from '../command';
import { countOption, endOption, nameOption, timeOption } from '../options';

export function declare(program: Command): void {
  const about = "report on a period's stock, shrinkage or oversells, or on what to reorder";
  command(program, 'report', about, 'stockline report stock --month 2026-03 > march.csv')
    .addArgument(new Argument('[report]').choices(['stock', 'shrinkage', 'oversold', 'reorder']).default('stock'))
    .option('--month <month>', 'such as 2026-03 (default: this month, or the last 30 days for reorder)')
    .option('--from <time>', 'the first date, or time', timeOption)
    .option('--to <time>', 'the last date, or the time before which it ends (default: now)', endOption)
    .option(
      '--close-after <days>',
      'put news that is booked later than this after a period into a later one',
      countOption,
    )
    .option('--prefix <text>', 'only the SKUs that start with this')
    .option('--warehouse <name>', 'only this warehouse', nameOption)
    .option('--days <count>', 'for reorder: how long stock should last, lead time included (default: 30)', countOption)
    .option('--limit <count>', 'how many rows a table or JSON shows', countOption, 50)
    .addOption(new Option('--csv', 'every row; the default in a pipe or a file').conflicts(['json', 'table', 'limit']))
    .addOption(new Option('--totals', 'CSV of only the totals by warehouse').conflicts(['json', 'table', 'limit']))
    .addOption(new Option('--table', 'the totals and the first rows; the default on a terminal').conflicts('json'))
    .option('--json', 'the same as JSON')
    .action(async (report, options) => (await import('../views/report.js')).showReport(report, options));
}
