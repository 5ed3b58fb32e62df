import type { Command } from 'commander';
import { command } from '../command';
import { countOption } from '../options';

export function declare(program: Command): void {
  const description = 'find SKUs, product names, orders, deliveries and lots by any part';
  command(program, 'search <words...>', description, 'stockline search 98431')
    .option('-n, --limit <count>', 'how many of each kind to show', countOption, 10)
    .option('--json', 'print JSON')
    .action(async (words, options) => (await import('../views/search.js')).showMatches(words.join(' '), options));
}
