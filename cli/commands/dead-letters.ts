import type { Command } from 'commander';
import type { Closing } from '../../client/dead-letters/dead-letters';
import { wrongUsage } from '../../runtime/errors';
import type { Letter } from '../../schemas/queries/letter-views';
import { command, connected } from '../command';
import { countOption, optionallySigned } from '../options';
import { plural, print, printJson, printTable, safeText, warn } from '../output';

type Options = Omit<Closing, 'ids' | 'through'> & Readonly<{ json?: boolean }>;

/** A key may have 64 KiB, and every row of the table is as wide as the widest. */
const MAX_KEY_LENGTH = 80;

export function declare(program: Command): void {
  const group = command(program, 'dead-letters', 'show and resend refused records', 'stockline dead-letters list');
  const subcommand = (name: string, description: string, example: string): Command =>
    command(group, name, description, `stockline dead-letters ${name} ${example}`)
      .option('--topic <topic>', 'only those that came from this topic')
      .option('--cause <id>', 'only those of this cause, as "stockline dead-letters causes" gives it')
      .option('--json', 'print JSON');
  const collect = (text: string, ids: number[] = []): number[] => [...ids, countOption(text)];

  subcommand('list', 'show the letters that have not been retried or discarded', '--topic stock.increments')
    .option('-n, --last <count>', 'how many to show', countOption, 100)
    .option('--before <id>', 'only those that are older than this letter', countOption)
    .action(list);
  subcommand('causes', 'count the open letters by cause', '--json').action(causes);
  optionallySigned(subcommand('retry', 'send letters back to their topics, once the cause is mended', '17 18'))
    .argument('[id...]', 'the letters to send (default: all)', collect)
    .action(retry);
  optionallySigned(subcommand('discard', 'take letters off the list without sending them', '17 18'))
    .argument('[id...]', 'the letters to discard', collect)
    .option('--all', 'discard all of them')
    .action(discard);
}

function selectionOf(ids: readonly number[], { topic, cause, by, reason }: Options): Closing {
  return { topic, cause, by, reason, ids: ids.length > 0 ? ids : undefined };
}

async function causes({ json, ...selection }: Options): Promise<void> {
  const client = await import('../../client/dead-letters/dead-letters.js');
  const found = await connected((connection) => client.listCauses(connection, selection));
  const rows = found.map(({ id, letters, topic, cause }) => [id, letters, topic, cause]);
  if (json) await printJson(found);
  else
    await (rows.length > 0
      ? printTable(['ID', 'LETTERS', 'TOPIC', 'CAUSE'], rows)
      : print('There are no dead letters.'));
}

async function list({
  last,
  before,
  json,
  ...selection
}: Options & Readonly<{ last: number; before?: number }>): Promise<void> {
  const { pageOfLetters } = await import('../../client/dead-letters/letter-page.js');
  const found = await connected((connection) =>
    pageOfLetters(connection, { ...selection, limit: last, after: before }),
  );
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
    for (const line of found.letters.flatMap(badLines)) await print(safeText(line));
  }
  if (found.next !== null)
    warn(`There are ${plural(found.total, 'letter')}; raise --last, or add --before ${found.next}, to see older ones.`);
}

function badLines(letter: Letter): string[] {
  return letter.badLines.map(({ number, of, line }) => `Letter ${letter.id}, line ${number} of ${of}: ${line}`);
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
  if (ids.length === 0 && !options.all && options.cause === undefined)
    throw wrongUsage('name the letters to discard, or add --cause or --all');
  const client = await import('../../client/dead-letters/dead-letters.js');
  const result = await connected((connection) => client.discardDeadLetters(connection, selectionOf(ids, options)));
  await (options.json ? printJson(result) : print(`Discarded ${plural(result.discarded, 'letter')}.`));
}
