import { setTimeout as sleep } from 'node:timers/promises';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { readAll } from '../../runtime/log/read';
import { Auditor } from '../audit/auditor';
import { readLive } from '../audit/live';
import { Random } from '../audit/random';
import { settingsWith, Traffic } from '../audit/traffic/traffic';
import { readWithKcat } from '../chaos/kcat';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { SHARED_BROKER } from '../support/kafka-log';
import { releasedCommand } from '../support/released';

const SETTINGS = settingsWith({ minUnits: 1, net: false });
const SERVICES = ['snapshots', 'increments', 'skus', 'ledger', 'changelog', 'orders', 'auctions'];
const BATCH_GAP_MS = 100;
/** By then the last of the traffic's short holds and lots has fallen due. */
const LAST_DEADLINE_MS = 2000;

let deployment: Deployment;
afterEach(() => deployment.close());

/** Sends traffic until it is stopped. `more` returns once some more of it has had its effects. */
function startTraffic(auditor: Auditor) {
  const traffic = new Traffic(new Random(1), 150, SETTINGS);
  traffic.formatLevel = 1;
  let [stopped, batches] = [false, 0];
  const sending = (async () => {
    for (; !stopped; batches++) {
      const batch = traffic.next(20, Date.now());
      for (const orders of [false, true]) {
        await deployment.send(batch.filter(({ topic }) => (topic === 'orders.events') === orders));
      }
      for (const event of batch) auditor.expected.add(event);
      await sleep(BATCH_GAP_MS);
    }
  })();
  return {
    async more() {
      const wanted = batches + 10;
      await eventually(() => expect(batches).toBeGreaterThan(wanted));
    },
    raiseFormatLevel() {
      traffic.formatLevel = FORMAT_LEVEL;
    },
    stop() {
      stopped = true;
      return sending;
    },
  };
}

async function levelsIn(topic: string) {
  const levels = new Set();
  for await (const { records } of readAll(deployment.connection, topic, 0)) {
    for (const { value } of records) levels.add(value[0]);
  }
  return [...levels];
}

test('a rolling upgrade from the last release, under traffic, loses nothing and stops no replica', async () => {
  const released = releasedCommand();
  const variables = { SCHEMA_REGISTRY_URL: '', STOCKLINE_PARTITIONS: '4' };
  deployment = await Deployment.create({ log: 'kafka', settings: null, variables });
  deployment.file('stockline.yaml', JSON.stringify(SETTINGS));
  expect(await deployment.cli(['apply'], '', released)).toMatchObject({ code: 0 });
  const older = await Promise.all([1, 2].map(() => deployment.spawn(SERVICES, {}, released).ready()));
  const replace = async (replica) => {
    expect(await replica.stop()).toBe(0);
    return deployment.spawn(SERVICES, { STOCKLINE_DATA_DIR: replica.dataDir }).ready();
  };

  const auditor = new Auditor();
  const traffic = startTraffic(auditor);
  try {
    expect((await deployment.cli(['apply'])).stdout).toContain('Keep the format level');
    const changed = deployment.file('changed.yaml', JSON.stringify(settingsWith({ minUnits: 2, net: false })));
    expect((await deployment.cli(['apply', '--config', changed])).stderr).toContain('finish the upgrade');
    const applied = deployment.cli(['apply', '--wait']);
    await traffic.more();

    // The new replica works beside an old one, and then hands all that it has written to it.
    const first = await replace(older[0]);
    await traffic.more();
    expect(await first.stop()).toBe(0);
    await traffic.more();
    await deployment.spawn(SERVICES, { STOCKLINE_DATA_DIR: first.dataDir }).ready();
    expect(await levelsIn('ledger.changes')).toEqual([1]);

    await replace(older[1]);
    expect((await applied).stdout).toContain(`Raise the format level to ${FORMAT_LEVEL}.`);
    traffic.raiseFormatLevel();
    await traffic.more();
  } finally {
    await traffic.stop();
  }
  await sleep(LAST_DEADLINE_MS);
  await deployment.settle();

  expect(await levelsIn('ledger.changes')).toEqual([1, FORMAT_LEVEL]);
  for (const topic of Auditor.topics(SETTINGS)) {
    await readWithKcat(SHARED_BROKER, deployment.prefix + topic, (value) => auditor.read(topic, value));
  }
  const live = await eventually(() => readLive(deployment.connection));
  expect(auditor.finish(live, { settings: SETTINGS, now: Date.now() })).toEqual([]);
  expect(await deployment.cli(['verify'])).toMatchObject({ code: 0 });

  const late = deployment.spawn(['ledger'], {}, released);
  expect([await late.exited, late.stderr]).toEqual([1, expect.stringContaining('upgrade Stockline')]);
}, 240_000);
