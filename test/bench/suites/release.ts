import { BIN } from '../../support/deployment';
import { releasedCommand } from '../../support/released';
import { inTurns, repeat, sum } from '../harness/figures';
import { JOB_SERVICES, Rig } from '../harness/rig';
import { type Options, type Suite, scaled } from '../harness/suite';
import { cpuSeconds } from '../harness/usage';
import { WORKLOADS } from './throughput';

/** Both builds run side by side and take turns at each workload, so that a change in the machine's pace falls on both. */
async function microsEach(options: Options, turn: number) {
  const shape = { skus: scaled(300_000, options) };
  const open = (bin: string) => Rig.build(bin, options, shape, [JOB_SERVICES]);
  const rigs = { now: await open(BIN), released: await open(releasedCommand()) };
  for (const rig of Object.values(rigs)) await rig.warmUp({ orders: true });
  const results = [];
  for (const { make } of Object.values(WORKLOADS)) {
    const measure = async (rig: Rig) => {
      const [load, before] = [make(rig.input, shape.skus), cpuSeconds(rig.pids)];
      await rig.time(load);
      return ((cpuSeconds(rig.pids) - before) * 1e6) / load.events;
    };
    results.push(await inTurns(turn, { now: () => measure(rigs.now), released: () => measure(rigs.released) }));
  }
  await Promise.all(Object.values(rigs).map((rig) => rig.close()));
  return results;
}

export const release: Suite = {
  name: 'release',
  title: "CPU time against the last release's, for a catalogue that uses nothing new",
  async run(options) {
    const runs = await repeat(options.runs, (turn) => microsEach(options, turn));
    return Object.values(WORKLOADS).map(({ label }, index) => {
      const [now, released] = ['now', 'released'].map((build) => sum(runs.map((run) => run[index][build])));
      return { label, unit: '×', value: now / released, atMost: 1.05 };
    });
  },
};
