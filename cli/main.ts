#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { hasCode, messageOf } from '../runtime/errors';
import { VERSION } from '../runtime/package';
import * as actions from './commands/actions';
import * as alerts from './commands/alerts';
import * as apply from './commands/apply';
import * as auctions from './commands/auctions';
import * as backup from './commands/backup';
import * as channels from './commands/channels';
import * as deadLetters from './commands/dead-letters';
import * as deliveries from './commands/deliveries';
import * as demo from './commands/demo';
import * as importing from './commands/import';
import * as orders from './commands/orders';
import * as repairs from './commands/repairs';
import * as report from './commands/report';
import * as run from './commands/run';
import * as search from './commands/search';
import * as send from './commands/send';
import * as setAside from './commands/set-aside';
import * as simulate from './commands/simulate';
import * as skus from './commands/skus';
import * as snapshots from './commands/snapshots';
import * as status from './commands/status';
import * as stock from './commands/stock';
import * as tail from './commands/tail';
import { resolveLocalTimes } from './local-times';
import { safeLines } from './output';

const FAILURE = 1;
const WRONG_USAGE = 2;

/** Each file of `commands/` only declares commands, and loads the code behind them when one is run. */
const DECLARATIONS: readonly ((program: Command) => void)[] = [
  // Running
  demo.declare,
  apply.declare,
  run.declare,
  status.declare,
  channels.declare,
  simulate.declare,
  // Sending
  send.declare,
  importing.declare,
  // Looking
  search.declare,
  alerts.declare,
  stock.declare,
  report.declare,
  tail.declare,
  orders.declare,
  skus.declare,
  deliveries.declare,
  auctions.declare,
  actions.declare,
  // Repairing
  repairs.declare,
  snapshots.declare,
  deadLetters.declare,
  setAside.declare,
  backup.declare,
];

async function main(): Promise<void> {
  const program = new Command('stockline')
    .description('Keeps a multichannel seller from overselling.')
    .version(VERSION, '--version', 'print the version')
    .showHelpAfterError('Add --help for the options and an example.')
    .hook('preAction', (_program, action) => resolveLocalTimes(action))
    .exitOverride();
  for (const declare of DECLARATIONS) declare(program);
  await program.parseAsync();
}

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : FAILURE));

main().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_USAGE);
  process.stderr.write(`stockline: ${safeLines(messageOf(error))}\n`, () =>
    process.exit(hasCode(error, 'usage') ? WRONG_USAGE : FAILURE),
  );
});
