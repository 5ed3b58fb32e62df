import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { INCIDENTS } from './incidents';
import { simulate, UPGRADE } from './simulate';

const SEEDS_EACH = 50;
const run = (command: string, ...args: string[]) =>
  promisify(execFile)(command, args, { cwd: join(__dirname, '../..'), timeout: 580_000 });

test('100 seeds pass the audit, and between them meet every kind of fault', async () => {
  // Compiled and outside jest's sandbox, the services run at their real speed.
  await run('npx', 'tsc', '-p', 'test/simulation');
  const soak = async (...args: string[]) =>
    JSON.parse((await run(process.execPath, '.local/simulation/test/simulation/soak.js', ...args)).stdout);
  const runs = await Promise.all([1, 1 + SEEDS_EACH].map((from) => soak(`--from=${from}`, `--seeds=${SEEDS_EACH}`)));
  // So few seeds may not draw every incident.
  for (const incident of Object.keys(INCIDENTS)) {
    if (!runs.some(({ faults }) => incident in faults)) runs.push(await soak('--seeds=2', `--incident=${incident}`));
  }
  expect(runs.flatMap(({ failed }) => failed)).toEqual([]);

  const atEachStep = ['crash', 'freeze', 'lose'].flatMap((effect) =>
    ['before', 'during', 'after'].flatMap((moment) => [`${effect} ${moment} commit`, `${effect} ${moment} send`]),
  );
  const others = ['zombie', 'stall for hours', 'scale up', 'scale down', 'clock jump', 'settings changed', 'cut off'];
  const disks = ['wiped', 'deleted', 'truncated', 'a page overwritten', 'a bit flipped'].map((harm) => `disk ${harm}`);
  const lies = ['stale journal end', 'an older row put back', 'clock a year ahead', 'registry down'];
  const waysOut = ['accept the loss', 'set aside', 'restore a backup'].map((way) => `way out: ${way}`);
  const kinds = [
    'a standby takes over',
    ...atEachStep,
    ...others,
    ...disks,
    ...lies,
    ...Object.keys(INCIDENTS),
    UPGRADE,
    ...waysOut,
  ];
  const met = runs.flatMap(({ faults }) => Object.keys(faults));
  expect(kinds.filter((kind) => !met.includes(kind))).toEqual([]);
}, 600_000);

test('a seed does the same every time, and another seed does not', async () => {
  const story = async (seed: number) => {
    const lines: string[] = [];
    return { ...(await simulate(seed, { trace: (line) => lines.push(line) })), lines };
  };
  const first = await story(7);
  expect((await story(8)).digest).not.toBe(first.digest);
  expect(await story(7)).toEqual(first);
});
