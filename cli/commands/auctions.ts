import { type Command, Option } from 'commander';
import { LOT_STATUSES } from '../../schemas/topics/settlement';
import { command } from '../command';
import { endOption, signed, timeOption } from '../options';

export function declare(program: Command): void {
  command(program, 'lots', 'list auction lots', 'stockline lots --status sold')
    .addOption(new Option('--status <status>', 'only those with this status').choices(LOT_STATUSES))
    .option('--seller <id>', 'only those of this seller')
    .option('--winner <id>', 'only those that this bidder won')
    .option('--json', 'print a JSON array')
    .action(async (options) => (await import('../views/auctions.js')).showLots(options));

  command(program, 'lot <id>', "show a lot's settlement, bids and audit trail", 'stockline lot camera-7')
    .option('--json', 'print JSON')
    .action(async (id, options) => (await import('../views/auctions.js')).showLot(id, options));

  const march = 'stockline settlements --from 2026-03-01 --to 2026-03-31 > march.csv';
  command(program, 'settlements', 'export closed lots as CSV, for the accountant', march)
    .option('--from <time>', 'only those that closed or were reversed at this time or later', timeOption)
    .option(
      '--to <time>',
      'only those that closed or were reversed before this time, or by the end of this date',
      endOption,
    )
    .option('--json', 'print a JSON array, with money in minor units')
    .action(async (options) => (await import('../views/auctions.js')).exportSettlements(options));

  command(program, 'bidder <id>', "show a bidder's strikes and deposits", 'stockline bidder ann')
    .option('--json', 'print JSON')
    .action(async (id, options) => (await import('../views/bidders.js')).showBidder(id, options));

  const lift = 'stockline lift-strike ann --reason "bank outage"';
  signed(command(program, 'lift-strike <bidder>', "take away one of a bidder's strikes", lift)).action(
    async (id, options) => (await import('../views/bidders.js')).runLiftStrike(id, options),
  );
}
