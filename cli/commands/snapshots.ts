import type { Command } from 'commander';
import { command } from '../command';
import { countOption, signed } from '../options';

const views = (): Promise<typeof import('../views/snapshots.js')> => import('../views/snapshots.js');

export function declare(program: Command): void {
  const group = command(program, 'snapshots', 'show, decide on and undo snapshots', 'stockline snapshots list');
  command(group, 'list', 'show the snapshots that need a person, then the newest', 'stockline snapshots list -n 10')
    .option('-n, --last <count>', 'how many to show', countOption, 50)
    .option('--json', 'print JSON')
    .action(async (options) => (await views()).list(options));
  const lists = 'list what a snapshot would zero, and where it differs from the book';
  command(group, 'show <id>', lists, 'stockline snapshots show night-0302')
    .option('--json', 'print JSON')
    .action(async (id, options) => (await views()).show(id, options));
  const decisions = [
    ['approve', 'let a held snapshot zero what it left out', 'the range is discontinued'],
    ['discard', 'keep its rows, and zero nothing', 'the export was cut short'],
  ] as const;
  for (const [name, description, reason] of decisions) {
    signed(command(group, `${name} <id>`, description, `stockline snapshots ${name} night-0302 --reason "${reason}"`))
      .option('--warehouse <name>', 'needed if the id waits in several')
      .option('--channel <name>', 'the same, with * for the shared stock')
      .action(async (snapshotId, options) => (await views()).decide(name, { ...options, snapshotId }));
  }
  const undoes = 'take back a snapshot or an import, and keep what has moved since';
  signed(command(group, 'undo <id>', undoes, 'stockline snapshots undo night-0302 --reason "the wrong file"')).action(
    async (snapshotId, options) => (await views()).undo({ ...options, snapshotId }),
  );

  const clears = "count as zero a closed warehouse, or a removed channel's stock";
  signed(command(program, 'clear', clears, 'stockline clear --warehouse leeds --reason "the site has closed"'))
    .option('--warehouse <name>', 'all the stock in this warehouse')
    .option('--channel <name>', 'the stock that is set aside for this channel, or with * the shared stock')
    .option('--dry-run', 'show what would be cleared, and change nothing')
    .action(async (options) => (await views()).clear(options));
}
