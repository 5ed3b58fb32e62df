import { parseArgs } from 'node:util';
import { simulate } from './simulate';

const FINDINGS_SHOWN = 5;

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '10000' },
    /** Runs this one seed, and tells its story. */
    seed: { type: 'string' },
  },
});

async function soak(first: number, count: number, trace?: (line: string) => void): Promise<void> {
  if (!Number.isInteger(first) || !(count >= 1)) throw new Error('--seed, --from and --seeds take whole numbers');
  const total = { seeds: count, failed: [], events: 0, faults: {} };
  for (let seed = first; seed < first + count; seed++) {
    const { findings, events, faults } = await simulate(seed, { trace });
    total.events += events;
    for (const [kind, times] of Object.entries(faults)) total.faults[kind] = (total.faults[kind] ?? 0) + times;
    if ((seed - first) % 500 === 499) console.error(`${seed - first + 1} seeds, ${total.failed.length} failed`);
    if (findings.length === 0) continue;
    total.failed.push(seed);
    console.error(`Seed ${seed} failed. To see it again: make soak ARGS='--seed ${seed}'`);
    for (const { check, message } of findings.slice(0, FINDINGS_SHOWN)) console.error(`  ${check}: ${message}`);
  }
  const { user, system } = process.cpuUsage();
  const faults = Object.fromEntries(Object.entries(total.faults).sort());
  console.log(JSON.stringify({ ...total, faults, cpuSeconds: Math.round((user + system) / 1e6) }));
  process.exitCode = total.failed.length > 0 ? 1 : 0;
}

// A run that hangs empties the event loop, and must not pass for one that succeeded.
process.exitCode = 1;
void (values.seed ? soak(Number(values.seed), 1, console.error) : soak(Number(values.from), Number(values.seeds)));
