import { setTimeout as delay } from 'node:timers/promises';
import { sendValues } from '../../client/topics/send';
import { startConnector } from '../../index';
import { availability } from '../../schemas/topics/outbound';
import { Deployment } from '../support/deployment';

const CHUNK = 5000;

/** Times a first load, to a channel that takes every push at once, and then a restart that has nothing to push. */
export async function benchConnector(skus: number, log: 'kafka' | 'embedded') {
  const deployment = await Deployment.create({ log, partitions: 12 });
  let pushed = 0;

  async function runUntilIdle() {
    const start = performance.now();
    const before = process.cpuUsage();
    const push = async (batch) => {
      pushed += batch.length;
    };
    const options = { channel: 'web', batchSize: 1000, requestsPerSecond: 10_000, push };
    const connector = await startConnector(options, { variables: deployment.variables });
    while (pushed < skus || connector.pending() !== 0) await delay(20);
    await connector.stop();
    const { user, system } = process.cpuUsage(before);
    return { seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 };
  }

  try {
    for (let first = 0; first < skus; first += CHUNK) {
      const figures = Array.from({ length: Math.min(CHUNK, skus - first) }, (_, index) => {
        const available = (first + index) % 50;
        return {
          sku: `SKU-${first + index}`,
          channel: 'web',
          delta: available,
          available,
          version: 1,
          causedAt: Date.now(),
        };
      });
      await sendValues(deployment.connection, availability('web'), figures);
    }
    const load = await runUntilIdle();
    const restart = await runUntilIdle();
    if (pushed !== skus) throw new Error(`${pushed} figures were pushed for ${skus} SKUs`);
    return {
      figuresPerSecond: Math.round(skus / load.seconds),
      figuresPerCpuSecond: Math.round(skus / load.cpuSeconds),
      restartSeconds: Number(restart.seconds.toFixed(1)),
      peakMb: Math.round(process.resourceUsage().maxRSS / 1024),
    };
  } finally {
    await deployment.close();
  }
}
