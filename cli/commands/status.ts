import type { Command } from 'commander';
import type { Loss } from '../../client/admin/losses';
import type { ServiceStatus } from '../../client/admin/status';
import { command, connected } from '../command';
import { countOption, timeoutMs } from '../options';
import { print, printJson, printTable, safeText } from '../output';

type Options = Readonly<{ wait?: boolean; timeout: number; json?: boolean }>;

export function declare(program: Command): void {
  command(
    program,
    'status',
    "show each service's replicas, lag and halted partitions",
    'stockline status --wait && stockline stock MUG',
  )
    .option('--wait', 'return once all input that is in the log now has had all its effects')
    .option('--timeout <seconds>', 'how long to wait before failing', countOption, 600)
    .option('--json', 'print {services, losses}')
    .action(run);
}

async function run({ wait, timeout, json }: Options): Promise<void> {
  const { describeHalted, readStatus, waitUntilCaughtUp } = await import('../../client/admin/status.js');
  const { readLosses } = await import('../../client/admin/losses.js');
  const { requirePublished } = await import('../../runtime/settings/published-settings.js');
  const { services, losses } = await connected(async (connection) => {
    await requirePublished(connection);
    if (wait) await waitUntilCaughtUp(connection, timeoutMs(timeout));
    return { services: await readStatus(connection), losses: await readLosses(connection) };
  });
  if (json) return printJson({ services, losses });
  const rows = services.map((status) => [status.service, status.replicas, status.lag, stateOf(status, losses)]);
  await printTable(['SERVICE', 'REPLICAS', 'LAG', 'STATE'], rows);
  for (const halted of services.flatMap(({ halted }) => halted)) await print(`\n${safeText(describeHalted(halted))}`);
  for (const { service, message } of losses) await print(`\n${safeText(`${service}: ${message}`)}`);
}

function stateOf({ service, replicas, lag, busy, halted }: ServiceStatus, losses: readonly Loss[]): string {
  if (halted.length > 0) return 'halted';
  if (replicas === 0) return 'not running';
  if (lag > 0 || busy) return 'working';
  return losses.some((loss) => loss.service === service) ? 'incomplete' : 'up to date';
}
