import { type Command, Option } from 'commander';
import { STOCK_SORTS, STOCK_STATES } from '../../schemas/queries/stock-filters';
import { command } from '../command';
import { closeOption, countOption, endOption, nameOption, timeOption } from '../options';

export function declare(program: Command): void {
  const stock = command(program, 'stock <sku>', "show a SKU's stock, now or at a past time", 'stockline stock MUG-1');
  withMoment(stock)
    .option('--json', 'print JSON')
    .action(async (sku, options) => (await import('../views/stock.js')).showStock(sku, options));

  command(program, 'list', 'list stock, filtered and sorted', 'stockline list --only hidden --channel web')
    .addOption(new Option('--only <state>', 'only the SKUs in this state').choices(STOCK_STATES))
    .option('--warehouse <name>', "only this warehouse's SKUs, with its figures", nameOption)
    .option('--channel <name>', 'only the SKUs that it lists; out and hidden are then about it', nameOption)
    .option('--search <words>', 'only those with these words in their SKU or name')
    .addOption(new Option('--sort <figure>', 'what to sort by').choices(STOCK_SORTS).default('sku'))
    .option('--descending', 'the highest first')
    .option('-n, --limit <count>', 'how many to show', countOption, 100)
    .addOption(new Option('--csv', 'print all of them as CSV').conflicts(['json', 'limit']))
    .option('--json', 'print a JSON array')
    .action(async (options) => (await import('../views/search.js')).showStockList(options));

  const all = command(program, 'export', 'list the stock of every SKU', 'stockline export --csv > stock.csv');
  withMoment(all)
    .addOption(new Option('--csv', 'a row for each position; the default in a pipe or a file').conflicts('json'))
    .addOption(new Option('--table', 'a row for each SKU; the default on a terminal').conflicts(['json', 'csv']))
    .option('--json', 'print a JSON array')
    .action(async (options) => (await import('../views/stock.js')).exportStock(options));

  command(program, 'history <sku>', "list a SKU's ledger entries, newest first", 'stockline history MUG-1 --limit 10')
    .option('--limit <count>', 'how many entries', countOption, 50)
    .addOption(new Option('--all', 'every entry').conflicts('limit'))
    .option('--from <time>', 'only what happened from this date or time on', timeOption)
    .option('--to <time>', 'only what happened before this time, or by the end of this date', endOption)
    .option('--oldest-first', 'start at the first entry')
    .option('--after <number>', 'go on after the entry with this number', countOption)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .option('--json', 'print a JSON array')
    .action(async (sku, options) => (await import('../views/history.js')).showHistory(sku, options));

  command(program, 'explain <sku>', "show each step from the shelf to each channel's figure", 'stockline explain MUG-1')
    .option('--json', 'print JSON')
    .action(async (sku, options) => (await import('../views/explain.js')).showExplanation(sku, options));

  const check = 'rebuild all stock from the ledger, and compare it with the live state and the availability topics';
  command(program, 'verify', check, 'stockline verify')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../views/verify.js')).showVerdict(options));
}

function withMoment(declared: Command): Command {
  const at = new Option('--at <time>', 'count what had happened by then, whenever it was reported');
  return declared
    .addOption(at.argParser(closeOption).conflicts('bookedAt'))
    .option('--booked-at <time>', 'count what had been booked by then', closeOption);
}
