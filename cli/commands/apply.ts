import type { Command } from 'commander';
import type { Signature } from '../../client/admin/operator';
import type { SettingsReview } from '../../client/admin/settings-review';
import { command, connected } from '../command';
import { optionallySigned } from '../options';
import { plural, print, printJson, safeText } from '../output';

type Options = Partial<Signature> &
  Readonly<{ config?: string; dryRun?: boolean; wait?: boolean; yes?: boolean; json?: boolean }>;

export function declare(program: Command): void {
  const description = 'create or check the topics, register the schemas and publish the settings';
  optionallySigned(command(program, 'apply', description, 'stockline apply --config stockline.yaml --dry-run'))
    .option('--config <file>', 'the settings (default: STOCKLINE_CONFIG, stockline.yaml, or those last published)')
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--yes', 'apply a warehouse name that looks like a known one, or an alias that holds stock')
    .option('--wait', 'in an upgrade, wait until every older replica has gone, and then raise the format level')
    .option('--json', 'print {dryRun, changes, losses}')
    .action(run);
}

async function run({ config, dryRun = false, wait, yes, json, by, reason }: Options): Promise<void> {
  const { readSettingsFile } = await import('../../client/admin/settings.js');
  const { apply } = await import('../../client/admin/apply.js');
  const { outwaitOlderReplicas } = await import('../../client/admin/upgrade.js');
  const { refuseObjections, reviewSettings } = await import('../../client/admin/settings-review.js');
  const { changes, review } = await connected(async (connection) => {
    const { configFile, partitions } = connection.machine;
    const settings = await readSettingsFile(config ?? configFile);
    const review = await reviewSettings(connection, settings);
    if (!yes && !dryRun) refuseObjections(review);
    const once = (): Promise<string[]> => apply(connection, settings, { partitions, dryRun, by, reason });
    const first = await once();
    const again = wait && !dryRun && (await outwaitOlderReplicas(connection));
    return { changes: again ? [...first, ...(await once())] : first, review };
  });
  if (json) await printJson({ dryRun, changes, losses: typeof review.losses === 'string' ? null : review.losses });
  else await print(describe(changes, review, dryRun).map(safeText).join('\n'));
  // A dry run first shows what the names would do.
  if (!yes) refuseObjections(review);
}

function describe(changes: readonly string[], { losses }: SettingsReview, dryRun: boolean): string[] {
  const outcome = dryRun ? 'This was a dry run, so nothing has changed.' : 'Done.';
  if (changes.length === 0) return ['Everything is up to date.'];
  if (typeof losses === 'string') return [...changes, `What this takes off sale is not known: ${losses}.`, outcome];
  const taken = losses.map(
    ({ channel, units, lowered, offSale }) =>
      `Take ${plural(units, 'unit')} of ${plural(lowered, 'SKU')} off sale on ${channel}, which leaves ${plural(offSale, 'SKU')} at zero.`,
  );
  return [...changes, ...taken, outcome];
}
