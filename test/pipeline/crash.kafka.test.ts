import { rmSync } from 'node:fs';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { kcatValues } from '../support/kcat';
import { count, move, streamFaults } from '../support/scenario';

const SKUS = Array.from({ length: 400 }, (_, n) => `S${n}`);

test('a ledger is killed, replaced and stopped under load; standbys take over, and every figure and version is right', async () => {
  const deployment = await Deployment.create({ log: 'kafka', partitions: 4, variables: { STOCKLINE_OUTPUT: 'json' } });
  try {
    // A small cache makes the rows reach SQLite.
    const ledger = () => deployment.spawn(['ledger'], { STOCKLINE_CACHE_MB: '1' }).ready();
    const [survivor, doomed] = await Promise.all([
      ledger(),
      ledger(),
      deployment.run('snapshots', 'increments', 'skus'),
    ]);
    await deployment.send(SKUS.map((sku) => count(sku, 10, '01:00')));

    let rounds = 0;
    let loading = true;
    const load = (async () => {
      for (; loading; rounds++) {
        await deployment.send(SKUS.map((sku) => move(`e${rounds}`, sku, 1, '02:00')));
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
    })();
    const commits = async ({ url }) => {
      const metrics = await (await fetch(`${url}/metrics`)).text();
      return Number(/stockline_commit_duration_seconds_count\{service="ledger"\} (\d+)/.exec(metrics)?.[1]);
    };
    await eventually(async () => expect(await commits(doomed)).toBeGreaterThan(15));
    const takeovers = ({ logs }, from = 0) =>
      logs.slice(from).flatMap(({ msg, standby }) => (msg === 'restored' ? standby : []));
    const hasShare = ({ logs }) => logs.findLast(({ msg }) => msg === 'assigned').partitions.length === 2;
    await eventually(() => expect([survivor, doomed].map(hasShare)).toEqual([true, true]));
    await Promise.all([survivor.ready(), doomed.ready()]);
    const killedAt = survivor.logs.length;
    await doomed.stop('SIGKILL');
    rmSync(doomed.dataDir, { recursive: true });
    const replacement = await ledger();
    await eventually(() => expect(takeovers(replacement)).toEqual([true, true]));
    expect(takeovers(survivor, killedAt)).toEqual([true, true]);
    expect(await survivor.stop()).toBe(0);
    await eventually(() => expect(takeovers(replacement)).toEqual([true, true, true, true]));
    loading = false;
    await load;
    await deployment.settle();

    const figure = 10 + rounds;
    const stock = Object.fromEntries(SKUS.map((sku) => [sku, { available: { web: figure, amazon: figure } }]));
    const read = async (name) => [name, await kcatValues(deployment.prefix + name)];
    const topics = Object.fromEntries(await Promise.all(['availability.web', 'availability.amazon'].map(read)));
    expect(streamFaults({ stock, topics })).toEqual([]);
    expect(await replacement.stop()).toBe(0);
  } finally {
    await deployment.close();
  }
});
