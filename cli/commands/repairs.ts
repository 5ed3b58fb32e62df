import { type Command, InvalidArgumentError } from 'commander';
import type { Signature } from '../../client/admin/operator';
import type { Repaired } from '../../client/admin/repairs';
import { wrongUsage } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import { command, connected } from '../command';
import { signed, timeOption } from '../options';
import { print, printJson, safeText, warn } from '../output';

type Options = Signature &
  Readonly<{ warehouse?: string; channel?: string; id?: string; at?: number; all?: boolean; json?: boolean }>;

const ID_HELP = 'makes the request count once, however often it is run';

export function declare(program: Command): void {
  const ofPosition = (name: string, description: string, example: string): Command =>
    signed(command(program, `${name} <sku>`, description, `stockline ${name} ${example}`))
      .option('--warehouse <name>', 'needed unless the SKU is in only one')
      .option('--channel <name>', 'the channel that the stock is set aside for (default: shared stock)');

  ofPosition('adjust', 'add to or take from a position', 'MUG-1 -2 --reason "broken in the aisle"')
    .argument('<delta>', 'the units gained, or with a minus sign lost', unitsArgument)
    .option('--id <id>', ID_HELP)
    .action(adjust);
  ofPosition('count', 'set a position to what is on the shelf', 'MUG-1 40 --warehouse berlin --reason "cycle count"')
    .argument('<quantity>', 'the units on the shelf, reserved ones included', unitsArgument)
    .option('--at <time>', 'when the shelf was counted (default: now)', timeOption)
    .action(count);
  const example = 'stockline republish --all --channel web --reason "the shop was restored"';
  signed(command(program, 'republish [sku]', 'send figures to the channels again', example))
    .option('--all', 'every SKU')
    .option('--channel <name>', 'only to this channel')
    .option('--id <id>', ID_HELP)
    .action(republish);
}

function unitsArgument(text: string): number {
  if (/^[+-]?\d{1,15}(\.\d{1,3})?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of units with at most three decimals, such as 40 or 7.5.');
}

function describe({ sku, warehouse, channel, onHandBefore, onHand }: Repaired): string {
  const change = onHand === onHandBefore ? `stays at ${onHand}` : `went from ${onHandBefore} to ${onHand}`;
  return safeText(`${sku} in ${warehouse}${channel === null ? '' : `, for ${channel}`}: on hand ${change}.`);
}

async function adjust(sku: string, delta: number, options: Options): Promise<void> {
  const client = await import('../../client/admin/repairs.js');
  const result = await connected((connection) => client.adjustStock(connection, { ...options, sku, delta }));
  await (options.json ? printJson(result) : print(describe(result)));
}

async function count(sku: string, quantity: number, options: Options): Promise<void> {
  const request = {
    ...options,
    sku,
    quantity,
    countedAt: options.at === undefined ? undefined : formatTime(options.at),
  };
  const client = await import('../../client/admin/repairs.js');
  const result = await connected((connection) => client.countStock(connection, request));
  await (options.json ? printJson(result) : print(describe(result)));
  if (result.warning !== null) warn(result.warning);
  if (!result.accepted)
    throw new Error('the count was not accepted, because something newer is booked; see "stockline history"');
}

async function republish(sku: string | undefined, options: Options): Promise<void> {
  if ((sku === undefined) === !options.all) throw wrongUsage('name one SKU, or add --all');
  const client = await import('../../client/admin/repairs.js');
  await connected((connection) => client.republish(connection, { ...options, sku }));
  if (options.json) await printJson({ sku: sku ?? null, channel: options.channel ?? null });
  else if (sku === undefined)
    await print('Republishing every SKU; "stockline status --wait" returns when that is done.');
  else await print(`Republished ${safeText(sku)}.`);
}
