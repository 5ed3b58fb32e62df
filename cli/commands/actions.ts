import type { Command } from 'commander';
import type { ActionFilter } from '../../client/actions/actions';
import { wrongUsage } from '../../runtime/errors';
import { command, connected } from '../command';
import { countOption, type JsonFlag } from '../options';
import { plural, print, printJson, printTable, warn } from '../output';

export function declare(program: Command): void {
  command(program, 'actions', 'show who has asked for what, and why, newest first', 'stockline actions MUG-1')
    .argument('[text]', 'any part of who asked, the subject, the detail or the reason')
    .option('--action <name>', 'only this kind, such as adjust or retry_letters')
    .option('-n, --limit <count>', 'how many to show', countOption, 50)
    .option('--json', 'print JSON')
    .action(list);
}

async function list(text: string | undefined, { json, ...filter }: JsonFlag & ActionFilter): Promise<void> {
  const { listActions } = await import('../../client/actions/actions.js');
  const { ACTIONS } = await import('../../schemas/queries/action-views.js');
  if (filter.action && !ACTIONS.includes(filter.action)) throw wrongUsage(`--action is one of ${ACTIONS.join(', ')}`);
  const { actions, next } = await connected((connection) => listActions(connection, { ...filter, text }));
  const rows = actions.map(({ at, by, action, subject, detail, reason }) => [at, by, action, subject, detail, reason]);
  if (json) await printJson(actions);
  else if (rows.length === 0) await print('There are no such actions.');
  else await printTable(['TIME', 'BY', 'ACTION', 'SUBJECT', 'DETAIL', 'REASON'], rows);
  if (next !== null) warn(`There are more than ${plural(filter.limit, 'action')}; raise --limit to see them.`);
}
