import type { Command } from 'commander';
import { command, connected } from '../command';
import { print, printJson, safeText } from '../output';

type Options = Readonly<{ config?: string; dryRun?: boolean; wait?: boolean; json?: boolean }>;

export function declare(program: Command): void {
  const description = 'create or check the topics, register the schemas and publish the settings';
  command(program, 'apply', description, 'stockline apply --config stockline.yaml --dry-run')
    .option('--config <file>', 'the settings (default: STOCKLINE_CONFIG, stockline.yaml, or those last published)')
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--wait', 'in an upgrade, wait until every older replica has gone, and then raise the format level')
    .option('--json', 'print {dryRun, changes}')
    .action(run);
}

async function run({ config, dryRun = false, wait, json }: Options): Promise<void> {
  const { readSettingsFile } = await import('../../client/admin/settings.js');
  const { apply } = await import('../../client/admin/apply.js');
  const { outwaitOlderReplicas } = await import('../../client/admin/upgrade.js');
  const changes = await connected(async (connection) => {
    const { configFile, partitions } = connection.machine;
    const settings = await readSettingsFile(config ?? configFile);
    const once = (): Promise<string[]> => apply(connection, settings, { partitions, dryRun });
    const first = await once();
    return wait && !dryRun && (await outwaitOlderReplicas(connection)) ? [...first, ...(await once())] : first;
  });
  if (json) return printJson({ dryRun, changes });
  const outcome = dryRun ? 'This was a dry run, so nothing has changed.' : 'Done.';
  await print([...changes.map(safeText), changes.length > 0 ? outcome : 'Everything is up to date.'].join('\n'));
}
