import type { Command } from 'commander';
import { command, connected } from '../command';
import { print, printJson, safeText } from '../output';

type Options = Readonly<{ config?: string; dryRun?: boolean; json?: boolean }>;

export function declare(program: Command): void {
  const description = 'create or check the topics, register the schemas and publish the settings';
  command(program, 'apply', description, 'stockline apply --config stockline.yaml --dry-run')
    .option('--config <file>', 'the settings (default: STOCKLINE_CONFIG, stockline.yaml, or those last published)')
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--json', 'print {dryRun, changes}')
    .action(run);
}

async function run({ config, dryRun = false, json }: Options): Promise<void> {
  const { readSettingsFile } = await import('../../client/admin/settings.js');
  const { apply } = await import('../../client/admin/apply.js');
  const changes = await connected(async (connection) => {
    const { configFile, partitions } = connection.machine;
    return apply(connection, await readSettingsFile(config ?? configFile), { partitions, dryRun });
  });
  if (json) return printJson({ dryRun, changes });
  const outcome = dryRun ? 'This was a dry run, so nothing has changed.' : 'Done.';
  await print([...changes.map(safeText), changes.length > 0 ? outcome : 'Everything is up to date.'].join('\n'));
}
