import type { Command } from 'commander';
import type { Loss } from '../../client/admin/losses';
import type { ServiceStatus } from '../../client/admin/status';
import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { command, connected } from '../command';
import { countOption, timeoutMs } from '../options';
import { print, printJson, printTable, safeText, warn } from '../output';

type Options = Readonly<{ wait?: boolean; timeout: number; json?: boolean }>;

export function declare(program: Command): void {
  command(
    program,
    'status',
    "show each service's replicas, lag and halted partitions, and fail if none is running",
    'stockline status --wait && stockline stock MUG',
  )
    .option('--wait', 'return once all input that is in the log now has had all its effects')
    .option('--timeout <seconds>', 'how long to wait before failing', countOption, 600)
    .option('--json', 'print {services, losses}')
    .action(run);
}

async function run(options: Options): Promise<void> {
  await connected((connection) => report(connection, options));
}

async function report(connection: Connection, { wait, timeout, json }: Options): Promise<void> {
  const { describeHalted, readStatus } = await import('../../client/admin/status.js');
  const { readLosses } = await import('../../client/admin/losses.js');
  const { requirePublished } = await import('../../runtime/settings/published-settings.js');
  await requirePublished(connection);
  if (wait) await (await import('../views/waiting.js')).waitAloud(connection, timeoutMs(timeout));
  const [services, losses] = [await readStatus(connection), await readLosses(connection)];
  if (services.every(({ replicas }) => replicas === 0)) {
    warn('No service is running; start them with "stockline run".');
    // A wait that has ended has shown what it was asked to: nothing is left to do.
    if (!wait) process.exitCode = 1;
  }
  if (json) return printJson({ services, losses });
  const rows = services.map((status) => [status.service, status.replicas, status.lag, stateOf(status, losses)]);
  await printTable(['SERVICE', 'REPLICAS', 'LAG', 'STATE'], rows);
  for (const halted of services.flatMap(({ halted }) => halted)) await print(`\n${safeText(describeHalted(halted))}`);
  for (const { service, message } of losses) await print(`\n${safeText(`${service}: ${message}`)}`);
  const ledger = services.find(({ service }) => service === 'ledger');
  if (ledger?.replicas && ledger.halted.length === 0) await printBuffer(connection);
}

/** It comes last, and is left out if the ledger does not answer, because `status` is for just such times. */
async function printBuffer(connection: Connection): Promise<void> {
  const { bufferSummary } = await import('../../client/queries/buffer-summary.js');
  const { publishedSettings } = await import('../../client/admin/settings.js');
  try {
    const { sentences } = await bufferSummary(connection, await publishedSettings(connection));
    const lines = [...sentences, '"stockline list --only hidden" lists the SKUs.'];
    if (sentences.length > 0) await print(`\n${lines.map(safeText).join('\n')}`);
  } catch (error) {
    if (!hasCode(error, 'unavailable')) throw error;
  }
}

function stateOf({ service, replicas, lag, busy, halted }: ServiceStatus, losses: readonly Loss[]): string {
  if (halted.length > 0) return 'halted';
  if (replicas === 0) return 'not running';
  if (lag > 0 || busy) return 'working';
  return losses.some((loss) => loss.service === service) ? 'incomplete' : 'up to date';
}
