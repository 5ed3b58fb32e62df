import type { Command } from 'commander';
import { command, connected } from '../command';
import type { JsonFlag } from '../options';
import { plural, print, printJson, warn } from '../output';

export function declare(program: Command): void {
  const event =
    '{"topic":"stock.snapshots","value":{"sku":"MUG","warehouse":"leeds","quantity":40,"countedAt":"2026-03-01T09:30:00Z"}}';
  command(program, 'send', 'send events to the inbound topics', `echo '${event}' | stockline send -`)
    .argument('<file>', 'JSON Lines of {"topic", "value"}, or - for standard input')
    .option('--json', 'print {sent, invalid}')
    .action(run);
}

async function run(file: string, { json }: JsonFlag): Promise<void> {
  const { sendFile } = await import('../send-file.js');
  const { sent, invalid, firstFault } = await connected((connection) => sendFile(connection, file));
  await (json ? printJson({ sent, invalid }) : print(`Sent ${plural(sent, 'event')}.`));
  if (invalid > 0) warn(`${plural(invalid, 'event')} will go to dead-letters. The first is on ${firstFault}.`);
}
