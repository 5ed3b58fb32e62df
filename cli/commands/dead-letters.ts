import type { Command } from 'commander';
import type { Selection } from '../../client/dead-letters/dead-letters';
import { StocklineError } from '../../runtime/errors';
import { command, connected } from '../command';
import { countOption } from '../options';
import { plural, print, printJson, printTable, warn } from '../output';

type Options = Readonly<{ topic?: string; json?: boolean }>;

/** A key may have 64 KiB, and every row of the table is as wide as the widest. */
const MAX_KEY_LENGTH = 80;

export function declare(program: Command): void {
  const group = command(program, 'dead-letters', 'show and resend refused records', 'stockline dead-letters list');
  const subcommand = (name: string, description: string, example: string): Command =>
    command(group, name, description, `stockline dead-letters ${name} ${example}`)
      .option('--topic <topic>', 'only those that came from this topic')
      .option('--json', 'print JSON');
  const collect = (text: string, ids: number[] = []): number[] => [...ids, countOption(text)];

  subcommand('list', 'show the letters that have not been retried or discarded', '--topic stock.increments')
    .option('-n, --last <count>', 'how many to show', countOption, 100)
    .action(list);
  subcommand('retry', 'send letters back to their topics, once the cause is mended', '17 18')
    .argument('[id...]', 'the letters to send (default: all)', collect)
    .action(retry);
  subcommand('discard', 'take letters off the list without sending them', '17 18')
    .argument('[id...]', 'the letters to discard', collect)
    .option('--all', 'discard all of them')
    .action(discard);
}

function selectionOf(ids: readonly number[], { topic }: Options): Selection {
  return { topic, ids: ids.length > 0 ? ids : undefined };
}

async function list({ topic, last, json }: Options & Readonly<{ last: number }>): Promise<void> {
  const client = await import('../../client/dead-letters/dead-letters.js');
  const found = await connected((connection) => client.listDeadLetters(connection, { topic, limit: last }));
  if (json) await printJson(found.letters);
  else if (found.total === 0) await print('There are no dead letters.');
  else {
    await printTable(
      ['ID', 'REFUSED', 'SOURCE', 'KEY', 'CAUSE'],
      found.letters.map((it) => [
        it.id,
        it.refusedAt,
        `${it.topic}/${it.partition}@${it.offset}`,
        shortKey(it.key),
        it.cause,
      ]),
    );
  }
  if (found.total > last) warn(`These are the newest of ${plural(found.total, 'letter')}; raise --last to see more.`);
}

function shortKey(key: string | null): string | null {
  return key !== null && key.length > MAX_KEY_LENGTH ? `${key.slice(0, MAX_KEY_LENGTH)}…` : key;
}

async function retry(ids: readonly number[], options: Options): Promise<void> {
  const client = await import('../../client/dead-letters/dead-letters.js');
  const result = await connected((connection) => client.retryDeadLetters(connection, selectionOf(ids, options)));
  await (options.json ? printJson(result) : print(`Sent ${plural(result.retried, 'letter')} again.`));
  if (result.skipped > 0)
    warn(`Skipped ${plural(result.skipped, 'letter')}: incomplete, too large, or not from an inbound topic.`);
}

async function discard(ids: readonly number[], options: Options & Readonly<{ all?: boolean }>): Promise<void> {
  if (ids.length === 0 && !options.all) throw new StocklineError('usage', 'name the letters to discard, or add --all');
  const client = await import('../../client/dead-letters/dead-letters.js');
  const result = await connected((connection) => client.discardDeadLetters(connection, selectionOf(ids, options)));
  await (options.json ? printJson(result) : print(`Discarded ${plural(result.discarded, 'letter')}.`));
}
