import { InvalidArgumentError, program } from 'commander';
import { tableOf } from './harness/figures';
import { writeReport } from './harness/report';
import { readResults, saveResult } from './harness/results';
import { Rig } from './harness/rig';
import { note, type Options, type Suite } from './harness/suite';
import { AGAINST_PEER, SUITES } from './suites';

const ALONE = SUITES.filter((suite) => !AGAINST_PEER.includes(suite));
const GROUPS = new Map([
  ['peer', AGAINST_PEER],
  ['alone', ALONE],
  ['all', SUITES],
]);

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

function suitesNamed(names: string[]): Suite[] {
  const chosen = names.flatMap(
    (name) =>
      GROUPS.get(name) ??
      SUITES.find((suite) => suite.name === name) ??
      program.error(`There is no suite called "${name}"; see --list.`),
  );
  return SUITES.filter((suite) => chosen.includes(suite));
}

const closeRigs = () => Promise.all([...Rig.open].map((rig) => rig.close()));

/** A suite that fails does not stop the others. Returns whether all of them finished. */
async function runSuites(suites: Suite[], options: Options): Promise<boolean> {
  let finished = true;
  let rig: Rig | undefined;
  for (const [index, suite] of suites.entries()) {
    const start = performance.now();
    note(suite.name);
    try {
      if (!Rig.open.has(rig)) rig = await suite.setUp?.(options);
      const figures = await suite.run(options, rig);
      saveResult(suite.name, options, figures);
      console.log(`\n${suite.title} (${Math.round((performance.now() - start) / 1000)} s)\n\n${tableOf(figures)}\n`);
      if (suite.setUp && suite.setUp === suites[index + 1]?.setUp) continue;
    } catch (error) {
      console.error(`${suite.name} failed:`, error);
      finished = false;
    }
    await closeRigs();
  }
  return finished;
}

program
  .name('make bench ARGS=')
  .argument('[suite...]', 'suites by name; the groups peer, alone and all; or report, which writes the docs', ['peer'])
  .option('--list', 'list the suites')
  .option('--runs <count>', 'runs behind each median', positive, 3)
  .option('--scale <factor>', 'multiplies sizes and durations', positive, 1)
  .option('--replicas <count>', 'processes that run the stock services', positive, 2)
  .option('--peer-commit-ms <list>', "commit intervals to try for the peer's latency", (list) =>
    list.split(',').map(positive),
  )
  .action(async (names: string[], options) => {
    if (options.list) return console.log(SUITES.map(({ name, title }) => `${name.padEnd(15)}${title}`).join('\n'));
    const suites = suitesNamed(names.filter((name) => name !== 'report'));
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => closeRigs().finally(() => process.exit(1)));
    const finished = await runSuites(suites, options);
    if (names.includes('report'))
      writeReport(
        readResults(options.scale),
        AGAINST_PEER.map(({ name }) => name),
      );
    process.exit(finished ? 0 : 1);
  })
  .parseAsync();
