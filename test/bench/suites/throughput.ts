import { inTurns, medians, repeat } from '../harness/figures';
import type { Input, Load } from '../harness/input';
import { PEER_HEAP_MB } from '../harness/peer';
import { Rig, type Side } from '../harness/rig';
import { storedMb } from '../harness/stored-bytes';
import { note, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, peakMb } from '../harness/usage';

type Workload = { label: string; goal: number; make(input: Input, skus: number): Load };

/** In the order in which they run. */
export const WORKLOADS: Record<string, Workload> = {
  firstCount: { label: 'First count', goal: 2, make: (input, skus) => input.counts(skus, () => 20) },
  nightlyCount: { label: 'Nightly count', goal: 3, make: (input, skus) => input.nightlyCount(skus) },
  even: { label: 'Increments, even', goal: 3, make: (input, skus) => input.increments(skus, input.evenly(skus)) },
  skewed: { label: 'Increments, skewed', goal: 3, make: (input, skus) => input.increments(skus, input.skewed(skus)) },
  placed: {
    label: 'Order lines placed',
    goal: 2,
    make: (input, skus) => input.baskets(0.3 * skus, input.evenly(skus)),
  },
  shipped: { label: 'Order lines shipped', goal: 2, make: (input) => input.timedShipments() },
};

const RATES = Object.entries(WORKLOADS).map(([key, { label, goal }]) => [key, { label, unit: '/s', atLeast: goal }]);
const MEASURES = {
  ...Object.fromEntries(RATES),
  cpu: { label: 'CPU time', unit: 's', atLeast: 3 },
  memory: { label: 'Peak memory', unit: 'MB', atLeast: 2 },
  stored: { label: 'Kept in the broker', unit: 'MB', atLeast: 2 },
};
/** A count finds out whether these SKUs' shipments were booked, because it would leave a reservation standing. */
const RECOUNTED = 20_000;

async function ratesOf(rig: Rig<Side>): Promise<Record<string, number>> {
  const rates = {};
  for (const [key, { make }] of Object.entries(WORKLOADS)) rates[key] = await rig.rate(make(rig.input, rig.shape.skus));
  return rates;
}

async function measure(name: string, rig: Rig<Side>) {
  await rig.warmUp({ orders: true });
  const cpuBefore = cpuSeconds(rig.pids);
  const rates = await ratesOf(rig);
  await rig.rest();
  const used = { cpu: cpuSeconds(rig.pids) - cpuBefore, memory: peakMb(rig.pids), stored: await storedMb(rig) };
  await rig.time(rig.input.counts(Math.min(RECOUNTED, rig.shape.skus), () => 1));
  await rig.checkOtherChannels();
  note(name, { ...rates, ...used });
  return { ...rates, ...used };
}

export const throughput: Suite = {
  name: 'throughput',
  title: 'Counts, increments and orders against Kafka Streams',
  async run(options) {
    const shape = { skus: scaled(1_000_000, options) };
    const runs = await repeat(options.runs, (turn) =>
      inTurns(turn, {
        peer: async () => (await Rig.peer(options, shape)).use((rig) => measure('peer', rig)),
        ours: async () => (await Rig.forJob(options, shape)).use((rig) => measure('stockline', rig)),
      }),
    );
    const [peer, ours] = ['peer', 'ours'].map((side) => medians(runs.map((run) => run[side])));
    return Object.entries(MEASURES).map(([key, measure]) => ({ ...measure, value: ours[key], peer: peer[key] }));
  },
};

const HEAPS_MB = [1024, 896, 768, 640, 512];

export const peerHeap: Suite = {
  name: 'peer-heap',
  title: `The peer's rate over all workloads, against that with its largest heap. It is given ${PEER_HEAP_MB} MB`,
  async run(options) {
    const seconds = [];
    for (const heapMb of HEAPS_MB) {
      const rig = await Rig.peer(options, { skus: scaled(1_000_000, options) }, heapMb);
      await rig.use(async () => {
        await rig.warmUp({ orders: true });
        let total = 0;
        for (const { make } of Object.values(WORKLOADS)) total += await rig.time(make(rig.input, rig.shape.skus));
        note(`${heapMb} MB`, { seconds: total, cpu: cpuSeconds(rig.pids), memory: peakMb(rig.pids) });
        seconds.push(total);
      });
      if (seconds[0] / seconds.at(-1) < 0.95) break;
    }
    return seconds.map((each, index) => ({
      label: `${HEAPS_MB[index]} MB`,
      unit: '%',
      value: (100 * seconds[0]) / each,
    }));
  },
};
