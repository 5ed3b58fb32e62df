import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../../runtime/collections';
import { chartOf } from './chart';
import { tableOf } from './figures';
import type { Result } from './results';

const DOCS = join(__dirname, '../../../docs');
const SECTION = /<!-- ([\w-]+) -->\n.*?<!-- \/\1 -->/gs;

/** Rewrites each marked table of the performance page whose suites all have a result, and draws the chart. */
export function writeReport(results: Record<string, Result>, againstPeer: string[]): void {
  if (Object.keys(results).length === 0) throw new Error('there are no results at this scale; run some suites first');
  const file = join(DOCS, 'performance.md');
  const page = readFileSync(file, 'utf8').replace(SECTION, (section, marker) => {
    const names = marker === 'peer' ? againstPeer : [marker];
    if (!names.every((name) => name in results)) return section;
    const figures = names.flatMap((name) => results[name].figures);
    const { machine } = results[names[0]];
    if (marker === 'peer') writeFileSync(join(DOCS, 'speed.svg'), chartOf(figures, machine));
    const commands = [...groupBy(names, (name) => results[name].runs)].map(
      ([runs, suites]) => `\`make bench ARGS='${suites.join(' ')} --runs ${runs}'\``,
    );
    const source = `From ${commands.join(' and ')}, with ${machine}.`;
    return `<!-- ${marker} -->\n${tableOf(figures, { goals: false })}\n\n${source}\n<!-- /${marker} -->`;
  });
  writeFileSync(file, page);
}
