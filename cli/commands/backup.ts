import type { Command } from 'commander';
import { command, connected } from '../command';
import { countOption, type JsonFlag, timeoutMs } from '../options';
import { plural, print, printJson, safeText } from '../output';

const RESTORE_HELP = `
The deployment must have no state and no running service. It takes the backup's settings, and the partition count of
STOCKLINE_PARTITIONS if that is set. So a backup and a restore also move a seller to Kafka, or to more partitions.
A restore that was interrupted can be run again.`;

export function declare(program: Command): void {
  command(program, 'backup', 'write the ledger and all state to a file', 'stockline backup stock.backup')
    .argument('<file>', 'where to write; an older backup there is replaced')
    .option('--timeout <seconds>', 'how long to wait for the services to apply their input', countOption, 600)
    .option('--json', 'print {takenAt, partitions, bytes}')
    .action(runBackup);
  const example = 'STOCKLINE_PREFIX=new. STOCKLINE_PARTITIONS=24 stockline restore stock.backup';
  command(program, 'restore', 'fill a new deployment from a backup', example)
    .argument('<file>', 'a file that "stockline backup" wrote')
    .option('--json', 'print {takenAt, partitions, replayed}')
    .addHelpText('after', RESTORE_HELP)
    .action(runRestore);
}

async function runBackup(
  file: string,
  { timeout, json }: Readonly<{ timeout: number; json?: boolean }>,
): Promise<void> {
  const { backup } = await import('../../client/admin/backup/backup.js');
  const { loadServices, SERVICE_NAMES } = await import('../../services/hosting.js');
  const services = await loadServices(SERVICE_NAMES);
  const done = await connected((connection) => backup(connection, services, file, timeoutMs(timeout)));
  if (json) return printJson(done);
  const contents = `the ledger and all state, as of ${done.takenAt}`;
  await print(`Wrote ${contents}, to ${safeText(file)} (${plural(done.bytes, 'byte')}).`);
}

async function runRestore(file: string, { json }: JsonFlag): Promise<void> {
  const { restore } = await import('../../client/admin/backup/restore.js');
  const { loadServices, SERVICE_NAMES } = await import('../../services/hosting.js');
  const services = await loadServices(SERVICE_NAMES);
  const done = await connected((connection) => restore(connection, services, file, connection.machine.partitions));
  if (json) return printJson(done);
  await print(
    [
      `Restored the ledger and all state, as of ${done.takenAt}, into ${plural(done.partitions, 'partition')}.`,
      done.replayed > 0
        ? `The log still has ${plural(done.replayed, 'later input record')}, which the services will apply.`
        : 'Any input that came after that time must be sent again.',
      'Next, start the services, and run "stockline status --wait" and "stockline verify" before connectors start.',
    ].join('\n'),
  );
}
