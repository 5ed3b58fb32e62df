import { type Figure, inTurns, medians, repeat } from '../harness/figures';
import { type Probing, p99Ms, probe, probeFor } from '../harness/probe';
import { Rig, type Side } from '../harness/rig';
import { note, type Options, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, localBroker } from '../harness/usage';

/** The JVM takes this long to compile its commit path, which a bulk load hardly uses. */
const WARM_UP_MS = 30_000;
/** After a restart, the peer's connections and caches are cold. */
const SETTLE_MS = 2000;
const RUN_MS = 10_000;

/** With `full`, there are a million SKUs, and orders and a count are measured too. */
type Trial = { partitions: number; peerCommitMs: number[]; full: boolean };

const kindsOf = ({ full }: Trial): Probing['kind'][] => (full ? ['increments', 'orders'] : ['increments']);
const trickle = (rig: Rig<Side>, options: Options, ms: number, kind: Probing['kind']) =>
  probeFor(rig, scaled(ms, options, 1000), { kind });

async function stock(rig: Rig<Side>, { full }: Trial): Promise<void> {
  await rig.warmUp({ orders: full });
  if (full) await rig.time(rig.input.counts(rig.shape.skus, () => 10));
}

async function warmUp(rig: Rig<Side>, options: Options, trial: Trial, ms: number): Promise<void> {
  const kinds = kindsOf(trial);
  for (const kind of kinds.toReversed()) await trickle(rig, options, ms / kinds.length, kind);
}

/** The P99 of each kind of event, and the broker's share of a core during the increments. */
async function measure(name: string, rig: Rig<Side>, options: Options, trial: Trial) {
  const broker = [localBroker().pid];
  const runs = await repeat(options.runs, async () => {
    const [before, start] = [cpuSeconds(broker), performance.now()];
    const increments = p99Ms(await trickle(rig, options, RUN_MS, 'increments'));
    const brokerPercent = (100 * (cpuSeconds(broker) - before)) / ((performance.now() - start) / 1000);
    const orders = trial.full ? p99Ms(await trickle(rig, options, RUN_MS, 'orders')) : 0;
    note(name, { increments, brokerPercent, orders });
    return { increments, brokerPercent, orders };
  });
  return medians(runs);
}

async function duringCount(rig: Rig<Side>, { full }: Trial): Promise<number> {
  if (!full) return 0;
  const count = rig.input.nightlyCount(rig.shape.skus);
  return p99Ms(await probe(rig, () => rig.deliver(count)));
}

/** Each P99 is the best that any commit interval gave. */
async function ofPeer(options: Options, shape, trial: Trial) {
  return (await Rig.peer(options, shape)).use(async (rig) => {
    await stock(rig, trial);
    const results = [];
    for (const commitMs of options.peerCommitMs ?? trial.peerCommitMs) {
      await rig.side.tune({ commitMs, threads: 1 });
      await warmUp(rig, options, trial, results.length === 0 ? WARM_UP_MS : SETTLE_MS);
      results.push({ commitMs, ...(await measure(`peer, committing every ${commitMs} ms`, rig, options, trial)) });
    }
    const [best] = results.sort((a, b) => a.increments - b.increments);
    if (trial.full) {
      await rig.side.tune({ commitMs: best.commitMs, threads: 1 });
      await warmUp(rig, options, trial, SETTLE_MS);
    }
    const orders = Math.min(...results.map((result) => result.orders));
    return { ...best, orders, duringCount: await duringCount(rig, trial) };
  });
}

async function ofStockline(options: Options, shape, trial: Trial) {
  return (await Rig.forJob(options, shape)).use(async (rig) => {
    await stock(rig, trial);
    await warmUp(rig, options, trial, WARM_UP_MS / 2);
    return { ...(await measure('stockline', rig, options, trial)), duringCount: await duringCount(rig, trial) };
  });
}

function latencyOn(trial: Trial, turn: number): Suite {
  const { partitions, full } = trial;
  return {
    name: `latency-${partitions}`,
    title: `1,000 events a second on ${partitions} partitions against Kafka Streams`,
    async run(options) {
      const shape = { skus: full ? scaled(1_000_000, options) : 0, partitions };
      const { peer, ours } = await inTurns(turn, {
        peer: () => ofPeer(options, shape, trial),
        ours: () => ofStockline(options, shape, trial),
      });
      const figure = (label: string, key: string, unit: string, atLeast: number): Figure => {
        return { label, unit, value: ours[key], peer: peer[key], atLeast };
      };
      const ofIncrements = [
        figure(`Increment P99, ${partitions} partitions`, 'increments', 'ms', 2),
        figure(`Broker CPU, ${partitions} partitions`, 'brokerPercent', '%', 1),
      ];
      if (!full) return ofIncrements;
      return [
        figure('Order P99', 'orders', 'ms', 2),
        figure('P99 during a full count', 'duringCount', 'ms', 10),
        ...ofIncrements,
      ];
    },
  };
}

/** The peer can spend all of a short interval on committing, so longer ones are tried too. */
export const latencies = [
  latencyOn({ partitions: 12, peerCommitMs: [10, 25, 5, 1], full: true }, 0),
  latencyOn({ partitions: 48, peerCommitMs: [10, 50, 1], full: false }, 1),
];
