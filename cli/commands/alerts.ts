import type { Command } from 'commander';
import { command } from '../command';
import { countOption, signed } from '../options';

const views = (): Promise<typeof import('../views/alerts.js')> => import('../views/alerts.js');

export function declare(program: Command): void {
  command(program, 'alerts', 'show what needs a person now, worst first', 'stockline alerts --kind oversold -n 100')
    .option('--kind <name>', 'only this kind, such as oversold or dead_letters')
    .option('-n, --limit <count>', 'how many of each kind to show', countOption, 20)
    .option('--all', 'also those that have been acknowledged')
    .option('--json', 'print {open, groups}')
    .action(async (options) => (await views()).list(options));
  const example = 'stockline acknowledge 5d41402abc4b --reason "more comes on Friday"';
  signed(command(program, 'acknowledge', 'take items off that list until they get worse or recur', example))
    .argument('<id...>', 'as "stockline alerts" gives them')
    .action(async (ids, options) => (await views()).acknowledgeItems(ids, options));
}
