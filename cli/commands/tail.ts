import type { Command } from 'commander';
import type { Entry } from '../../client/topics/read-topic';
import { command, connected } from '../command';
import { countOption } from '../options';
import { type Cell, formatTable, print, safeText, warn } from '../output';
import { stopSignal } from '../stop-signal';

type Options = Readonly<{ last: number; all?: boolean; follow?: boolean; json?: boolean }>;

export function declare(program: Command): void {
  command(program, 'tail', "show a topic's newest records, decoded", 'stockline tail availability.web --follow')
    .argument('<topic>', 'its name, without STOCKLINE_PREFIX')
    .option('-n, --last <count>', 'how many to show', countOption, 20)
    .option('--all', 'show all of them, partition by partition')
    .option('-f, --follow', 'go on showing new ones until Ctrl-C')
    .option('--json', 'print JSON Lines of {topic, partition, offset, loggedAt, key, value}')
    .action(run);
}

async function run(topic: string, { last, all, follow, json }: Options): Promise<void> {
  const { followTopic, readLast, readTopic, spansOf } = await import('../../client/topics/read-topic.js');
  let shown = 0;
  const show = async (entries: readonly Entry[]): Promise<void> => {
    if (entries.length === 0) return;
    await print(
      json ? entries.map((entry) => safeText(JSON.stringify(entry))).join('\n') : table(entries, shown === 0),
    );
    shown += entries.length;
  };
  await connected(async (connection) => {
    const spans = await spansOf(connection, topic);
    if (all) for await (const entries of readTopic(connection, topic, spans)) await show(entries);
    else await show(await readLast(connection, topic, last, spans));
    if (!follow) return;
    for await (const entries of followTopic(connection, topic, stopSignal(), spans)) await show(entries);
  });
  if (shown === 0 && !follow && !json) warn(`There is nothing to show in ${topic}.`);
}

/** Only the last column varies much in width, so the rows of later pages line up with the first. */
function table(entries: readonly Entry[], withHeadings: boolean): string {
  const rows = entries.map(({ loggedAt, partition, offset, value, error }): Cell[] => [
    loggedAt,
    partition,
    offset,
    error === undefined ? fields(value) : `cannot be read (${error}): ${fields(value)}`,
  ]);
  const text = formatTable(['LOGGED', 'PARTITION', 'OFFSET', 'VALUE'], rows);
  return withHeadings ? text : text.slice(text.indexOf('\n') + 1);
}

function fields(value: Entry['value']): string {
  if (typeof value !== 'object' || value === null) return String(value);
  const present = Object.entries(value).filter(([, field]) => field !== null);
  const word = (field: unknown): string =>
    typeof field === 'string' && /^[^\s"=]+$/.test(field) ? field : JSON.stringify(field);
  return present.map(([name, field]) => `${name}=${word(field)}`).join(' ');
}
