import { parseArgs } from 'node:util';
import { INCIDENTS } from './incidents';
import { simulate, UPGRADE } from './simulate';

const FINDINGS_SHOWN = 5;

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '10000' },
    /** Runs this one seed, and tells its story. */
    seed: { type: 'string' },
    /** Gives every seed the incident whose name has these words. */
    incident: { type: 'string' },
  },
});

const incident = values.incident && [UPGRADE, ...Object.keys(INCIDENTS)].find((name) => name.includes(values.incident));

async function soak(first: number, count: number, trace?: (line: string) => void): Promise<void> {
  if (!Number.isInteger(first) || !(count >= 1)) throw new Error('--seed, --from and --seeds take whole numbers');
  if (values.incident && !incident) throw new Error(`no incident has "${values.incident}" in its name`);
  const total = { seeds: count, failed: [], events: 0, faults: {} };
  for (let seed = first; seed < first + count; seed++) {
    const { findings, events, faults } = await simulate(seed, { trace, incident });
    total.events += events;
    for (const [kind, times] of Object.entries(faults)) total.faults[kind] = (total.faults[kind] ?? 0) + times;
    if ((seed - first) % 500 === 499) console.error(`${seed - first + 1} seeds, ${total.failed.length} failed`);
    if (findings.length === 0) continue;
    total.failed.push(seed);
    const args = `--seed ${seed}${incident ? ` --incident "${values.incident}"` : ''}`;
    const [met = 'no incident'] = Object.keys(faults).filter((kind) => kind in INCIDENTS || kind === UPGRADE);
    console.error(`Seed ${seed} failed (${met}). To see it again: make soak ARGS='${args}'`);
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
