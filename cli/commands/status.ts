import type { Command } from 'commander';
import { command, connected } from '../command';
import { countOption, timeoutMs } from '../options';
import { printJson, printTable } from '../output';

type Options = Readonly<{ wait?: boolean; timeout: number; json?: boolean }>;

export function declare(program: Command): void {
  command(program, 'status', "show each service's replicas and lag", 'stockline status --wait && stockline stock MUG')
    .option('--wait', 'return once all input that is in the log now has had all its effects')
    .option('--timeout <seconds>', 'how long to wait before failing', countOption, 600)
    .option('--json', 'print {services}')
    .action(run);
}

async function run({ wait, timeout, json }: Options): Promise<void> {
  const { readStatus, waitUntilCaughtUp } = await import('../../client/admin/status.js');
  const { requirePublished } = await import('../../runtime/settings/published-settings.js');
  const services = await connected(async (connection) => {
    await requirePublished(connection);
    if (wait) await waitUntilCaughtUp(connection, timeoutMs(timeout));
    return readStatus(connection);
  });
  if (json) return printJson({ services });
  const rows = services.map(({ service, replicas, lag, busy }) => {
    const working = lag > 0 || busy ? 'working' : 'up to date';
    return [service, replicas, lag, replicas === 0 ? 'not running' : working];
  });
  await printTable(['SERVICE', 'REPLICAS', 'LAG', 'STATE'], rows);
}
