import { medians, repeat } from '../harness/figures';
import type { Input, Load } from '../harness/input';
import { p99Ms, probe } from '../harness/probe';
import { Rig, replicasOf, type Side, STOCK_SERVICES } from '../harness/rig';
import { note, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, peakMb } from '../harness/usage';

const PEER_TUNING = { commitMs: 1000, threads: 2 };

/** In the order in which they run. */
export const WORKLOADS: Record<string, { label: string; make(input: Input, skus: number): Load }> = {
  firstCount: { label: 'First count', make: (input, skus) => input.counts(skus, () => 10) },
  nightlyCount: { label: 'Nightly count', make: (input, skus) => input.nightlyCount(skus) },
  even: { label: 'Increments, even', make: (input, skus) => input.increments(skus, input.evenly(skus)) },
  skewed: { label: 'Increments, skewed', make: (input, skus) => input.increments(skus, input.skewed(skus)) },
};

const MEASURES = {
  ...Object.fromEntries(Object.entries(WORKLOADS).map(([key, { label }]) => [key, { label, unit: '/s', atLeast: 2 }])),
  cpu: { label: 'CPU time', unit: 's', atLeast: 2 },
  memory: { label: 'Peak memory', unit: 'MB', atLeast: 2 },
  duringCount: { label: 'P99 during a full count', unit: 'ms', atLeast: 10 },
};

async function measure(name: string, rig: Rig<Side>) {
  const { input } = rig;
  const { skus } = rig.shape;
  await rig.warmUp();
  const cpuBefore = cpuSeconds(rig.pids);
  const rates = {};
  for (const [key, { make }] of Object.entries(WORKLOADS)) rates[key] = await rig.rate(make(input, skus));
  await rig.rest();
  const cpu = cpuSeconds(rig.pids) - cpuBefore;
  const count = input.nightlyCount(skus);
  const duringCount = p99Ms(await probe(rig, () => rig.deliver(count)));
  const result = { ...rates, cpu, memory: peakMb(rig.pids), duringCount };
  await rig.checkOtherChannels();
  note(name, result);
  return result;
}

export const throughput: Suite = {
  name: 'throughput',
  title: 'Counts and increments against Kafka Streams',
  async run(options) {
    const shape = { skus: scaled(1_000_000, options) };
    const layout = replicasOf(STOCK_SERVICES, options);
    const runs = await repeat(options.runs, async () => ({
      peer: await (await Rig.peer(options, shape, PEER_TUNING)).use((rig) => measure('peer', rig)),
      ours: await (await Rig.stockline(options, shape, layout)).use((rig) => measure('stockline', rig)),
    }));
    const [peer, ours] = ['peer', 'ours'].map((side) => medians(runs.map((run) => run[side])));
    return Object.entries(MEASURES).map(([key, measure]) => ({ ...measure, value: ours[key], peer: peer[key] }));
  },
};
