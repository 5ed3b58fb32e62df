import { type Figure, medians, repeat } from '../harness/figures';
import { type Probing, p99Ms, probeFor } from '../harness/probe';
import { Rig, replicasOf, type Side, STOCK_SERVICES } from '../harness/rig';
import { note, type Options, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, localBroker } from '../harness/usage';

/** The JVM takes this long to compile its commit path, which a bulk load hardly uses. */
const WARM_UP_MS = 30_000;
const RUN_MS = 15_000;

/** The runs follow one warm-up in the same processes. */
async function measure(name: string, rig: Rig<Side>, options: Options, probing?: Probing) {
  const broker = [localBroker().pid];
  await probeFor(rig, scaled(WARM_UP_MS, options, 1000), probing);
  const runs = await repeat(options.runs, async () => {
    const [before, start] = [cpuSeconds(broker), performance.now()];
    const p99 = p99Ms(await probeFor(rig, scaled(RUN_MS, options, 1000), probing));
    const brokerPercent = (100 * (cpuSeconds(broker) - before)) / ((performance.now() - start) / 1000);
    note(name, { p99, brokerPercent });
    return { p99, brokerPercent };
  });
  return medians(runs);
}

async function bestOfPeer(options: Options, partitions: number, intervalsMs: number[]) {
  const results = [];
  for (const commitMs of options.peerCommitMs ?? intervalsMs) {
    const rig = await Rig.peer(options, { skus: 0, partitions }, { commitMs, threads: 1 });
    await rig.use(async () => {
      await rig.warmUp();
      results.push(await measure(`peer, committing every ${commitMs} ms`, rig, options));
    });
  }
  return results.sort((a, b) => a.p99 - b.p99)[0];
}

async function orderP99(rig: Rig, options: Options): Promise<number> {
  const { first, count } = rig.spare;
  await rig.start([['orders']]);
  await rig.time(rig.input.orders(count, (index) => first + index));
  return (await measure('stockline, orders', rig, options, { kind: 'orders' })).p99;
}

function latencyOn(partitions: number, peerCommitMs: number[], withOrders: boolean): Suite {
  return {
    name: `latency-${partitions}`,
    title: `1,000 events a second on ${partitions} partitions against Kafka Streams`,
    async run(options) {
      const peer = await bestOfPeer(options, partitions, peerCommitMs);
      const rig = await Rig.stockline(options, { skus: 0, partitions }, replicasOf(STOCK_SERVICES, options));
      return rig.use(async () => {
        await rig.warmUp();
        const { p99, brokerPercent } = await measure('stockline', rig, options);
        const on = `${partitions} partitions`;
        const figures: Figure[] = [
          { label: `Increment P99, ${on}`, unit: 'ms', value: p99, peer: peer.p99, atLeast: 2 },
          { label: `Broker CPU, ${on}`, unit: '%', value: brokerPercent, peer: peer.brokerPercent, atLeast: 1 },
        ];
        if (!withOrders) return figures;
        const label = 'Order P99 (peer: increment)';
        return [...figures, { label, unit: 'ms', value: await orderP99(rig, options), peer: peer.p99, atLeast: 1 }];
      });
    },
  };
}

/** The peer can spend all of a short interval on committing, so longer ones are tried too. */
export const latencies = [latencyOn(12, [1, 5, 10, 25], true), latencyOn(48, [1, 10, 50], false)];
