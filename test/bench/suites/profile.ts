import type { Figure } from '../harness/figures';
import { Profiler } from '../harness/profiler';
import { JOB_SERVICES, Rig, replicasOf } from '../harness/rig';
import { type Suite, scaled } from '../harness/suite';
import { cpuSeconds, localBroker } from '../harness/usage';
import { WORKLOADS } from './throughput';

export const profile: Suite = {
  name: 'profile',
  title: 'CPU time for each event, in µs',
  async run(options) {
    const skus = scaled(1_000_000, options);
    const rig = await Rig.forJob(options, { skus }, []);
    const profiler = new Profiler(rig);
    await rig.start(replicasOf(JOB_SERVICES, options));
    await rig.warmUp({ orders: true });
    const figures: Figure[] = [];
    const parties = { Stockline: rig.pids, 'The broker': [localBroker().pid] };

    async function measure(column: string, events: number, work: () => Promise<unknown>): Promise<void> {
      const used = () => Object.values(parties).map(cpuSeconds);
      const diskBytes = () => localBroker().diskMb(rig.side.prefix) * 2 ** 20;
      const diskBefore = diskBytes();
      let micros: number[];
      const shares = await profiler.shares(async () => {
        const before = used();
        await work();
        micros = used().map((seconds, party) => ((seconds - before[party]) * 1e6) / events);
      });
      const add = (label: string, value: number) => figures.push({ label, column, value, unit: '' });
      for (const [part, share] of Object.entries(shares)) add(part, share * micros[0]);
      for (const [index, party] of Object.keys(parties).entries()) add(`**${party}**`, micros[index]);
      add("**The broker's disk, in bytes**", (diskBytes() - diskBefore) / events);
    }

    for (const { label, make } of Object.values(WORKLOADS)) {
      const load = make(rig.input, skus);
      await measure(label, load.events, () => rig.time(load));
    }
    return figures;
  },
};
