import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf } from './chart';
import { tableOf } from './figures';
import type { Result } from './results';
import type { Suite } from './suite';

const DOCS = join(__dirname, '../../../docs');

function between(page: string, marker: string, content: string): string {
  const [open, close] = [`<!-- ${marker} -->`, `<!-- /${marker} -->`];
  if (!page.includes(open) || !page.includes(close)) throw new Error(`the page lacks ${open} or ${close}`);
  return `${page.slice(0, page.indexOf(open))}${open}\n${content}\n${page.slice(page.indexOf(close))}`;
}

/** Writes the results into the performance page, and draws the chart. */
export function writeReport(results: Record<string, Result>, againstPeer: Suite[], alone: Suite[]): void {
  const machines = [...new Set(Object.values(results).map(({ machine }) => machine))].join('; ');
  if (machines === '') throw new Error('there are no results at this scale; run some suites first');
  const runsOf = ({ name }: Suite) => `\`make bench ARGS='${name} --runs ${results[name].runs}'\``;
  const [compared, measured] = [againstPeer, alone].map((suites) => suites.filter(({ name }) => name in results));
  const ratios = compared.flatMap(({ name }) => results[name].figures);
  const sectionOf = (suite: Suite) =>
    `### ${suite.title}\n\n${runsOf(suite)}\n\n${tableOf(results[suite.name].figures)}`;
  const profile = measured.find(({ name }) => name === 'profile');
  const sections = measured.filter((suite) => suite !== profile).map(sectionOf);
  const missing = [...againstPeer, ...alone].filter(({ name }) => !(name in results)).map(({ name }) => `\`${name}\``);
  if (missing.length > 0) sections.push(`### Not measured\n\nThese suites have no result here: ${missing.join(', ')}.`);

  const file = join(DOCS, 'performance.md');
  let page = between(readFileSync(file, 'utf8'), 'machine', `Measured on ${machines}.`);
  page = between(page, 'alone', sections.join('\n\n'));
  if (profile) page = between(page, 'profile', sectionOf(profile));
  if (ratios.length > 0) {
    const chart = "![Stockline's advantage over Kafka Streams](speed.svg)";
    page = between(page, 'peer', [chart, tableOf(ratios), `From ${compared.map(runsOf).join(', ')}.`].join('\n\n'));
    writeFileSync(join(DOCS, 'speed.svg'), chartOf(ratios, machines));
  }
  writeFileSync(file, page);
}
