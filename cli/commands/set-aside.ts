import type { Command } from 'commander';
import type { Signature } from '../../client/admin/operator';
import { command, connected } from '../command';
import { signed } from '../options';
import { print, printJson, safeText } from '../output';

export function declare(program: Command): void {
  const description = 'make a halted partition dead-letter the message or timer that it failed at, and go on';
  signed(command(program, 'set-aside', description, 'stockline set-aside 3fa9c2d1 --reason "fails in this release"'))
    .argument('<id>', 'as "stockline status" gives it')
    .action(run);
}

async function run(id: string, options: Signature & Readonly<{ json?: boolean }>): Promise<void> {
  const { setAside } = await import('../../client/admin/set-aside.js');
  const result = await connected((connection) => setAside(connection, id, options));
  const { service, partition, haltedAgain } = result;
  if (haltedAgain !== null) process.exitCode = 1;
  if (options.json) await printJson(result);
  else if (haltedAgain !== null) await print(`It got past that, and then ${safeText(haltedAgain)}`);
  else
    await print(`${service} partition ${partition} is running. "stockline dead-letters list" shows what it left out.`);
}
