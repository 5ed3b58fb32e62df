import { medians, repeat } from '../harness/figures';
import { p99Ms, probe } from '../harness/probe';
import { Rig, replicasOf, type Side, STOCK_SERVICES } from '../harness/rig';
import { note, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, peakMb } from '../harness/usage';

const PEER_TUNING = { commitMs: 1000, threads: 2 };

const MEASURES = {
  firstCount: { label: 'First count', unit: '/s', atLeast: 2 },
  nightlyCount: { label: 'Nightly count', unit: '/s', atLeast: 2 },
  even: { label: 'Increments, even', unit: '/s', atLeast: 2 },
  skewed: { label: 'Increments, skewed', unit: '/s', atLeast: 2 },
  cpu: { label: 'CPU time', unit: 's', atLeast: 2 },
  memory: { label: 'Peak memory', unit: 'MB', atLeast: 2 },
  duringCount: { label: 'P99 during a full count', unit: 'ms', atLeast: 10 },
};

async function measure(name: string, rig: Rig<Side>) {
  const { input } = rig;
  const { skus } = rig.shape;
  await rig.warmUp();
  const cpuBefore = cpuSeconds(rig.pids);
  const firstCount = await rig.rate(input.counts(skus, () => 10));
  const nightlyCount = await rig.rate(input.nightlyCount(skus));
  const even = await rig.rate(input.increments(skus, input.evenly(skus)));
  const skewed = await rig.rate(input.increments(skus, input.skewed(skus)));
  const cpu = cpuSeconds(rig.pids) - cpuBefore;
  const count = input.nightlyCount(skus);
  const duringCount = p99Ms(await probe(rig, () => rig.deliver(count)));
  const result = { firstCount, nightlyCount, even, skewed, cpu, memory: peakMb(rig.pids), duringCount };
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
