import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { flag } from '../../../runtime/codec/shape';
import { readAll } from '../../../runtime/log/read';
import { Records } from '../../../runtime/log/record-batch';
import { table } from '../../../runtime/table';
import { sleep } from '../../../runtime/time/clock';
import { Sandbox } from '../../../sandbox/sandbox';
import { reportOf } from '../../../sandbox/simulation-report';
import { availability } from '../../../schemas/topics/outbound';
import { loadServices, SERVICE_NAMES } from '../../../services/hosting';
import { bid, lot } from '../../../test/support/auction-events';
import { at, BASE_SETTINGS, count, end, move, order } from '../../../test/support/scenario';
import { EVENING, everythingIn, firstHalf, SETTINGS, SKUS, secondHalf } from '../../../test/support/trading-day';
import { listSnapshots } from '../../queries/snapshots';
import { sendEvents, sendValues } from '../../topics/send';
import { verify } from '../verify';
import { backup } from './backup';
import { restore } from './restore';

const folder = mkdtempSync(join(tmpdir(), 'stockline-backup-'));
const sandboxes: Sandbox[] = [];
let services;
let files = 0;

beforeAll(async () => {
  services = await loadServices(SERVICE_NAMES);
});
afterAll(async () => {
  for (const sandbox of sandboxes) await sandbox.close();
  rmSync(folder, { recursive: true });
});

function empty(now = EVENING, partitions = 3) {
  sandboxes.push(new Sandbox({ now, partitions }));
  return sandboxes.at(-1);
}

async function started(settings: object = BASE_SETTINGS) {
  const sandbox = empty();
  await sandbox.apply(settings);
  await sandbox.startAll();
  return sandbox;
}

async function backUp(sandbox, file = join(folder, `${++files}.backup`)) {
  await sandbox.run(backup(sandbox.connection, services, file, 60_000));
  return file;
}

const restoreInto = (sandbox, file, partitions = null) =>
  sandbox.run(restore(sandbox.connection, services, file, partitions));

async function restored(file, partitions = null, sandbox = empty()) {
  await restoreInto(sandbox, file, partitions);
  await sandbox.startAll();
  expect((await sandbox.run(verify(sandbox.connection))).differences).toEqual([]);
  return sandbox;
}

const report = (sandbox) => sandbox.run(reportOf(sandbox.connection));
const published = async (sandbox, sku) =>
  (await report(sandbox)).topics['availability.web'].filter((change) => change.sku === sku);

describe('a trading day that is cut in two', () => {
  let file;
  let before;
  let after;
  beforeAll(async () => {
    const original = await started(SETTINGS);
    await firstHalf(original);
    file = await backUp(original);
    before = await everythingIn(original);
    await secondHalf(original);
    after = await everythingIn(original);
  });

  test.each([3, 7, 1])('ends the same after a restore from 3 partitions into %i', async (partitions) => {
    const sandbox = await restored(file, partitions);
    expect(await everythingIn(sandbox)).toEqual(before);
    await secondHalf(sandbox);
    expect(await everythingIn(sandbox)).toEqual(after);
    expect((await sandbox.run(verify(sandbox.connection))).differences).toEqual([]);
    expect(after.lots).toMatchObject({ running: { winner: 'bob' }, sold: { escrow: 'held' } });
    expect(after.snapshots.map(JSON.parse)).toContainEqual(
      expect.objectContaining({ snapshotId: 'half', state: 'applied', zeroed: 1 }),
    );
  });

  test('a restore that stops after any commit lets nothing start, and can be run again', async () => {
    const sandbox = empty();
    const { log } = sandbox.connection;
    const openWriter = log.openWriter;
    let stops = 0;
    for (let allowed = 1, done = false; !done; allowed++) {
      let left = allowed;
      log.openWriter = async (id) => {
        const writer = await openWriter(id);
        return {
          commit: (writes) => writer.commit(writes).then((at) => (--left ? at : Promise.reject(new Error('cut')))),
        };
      };
      done = await restoreInto(sandbox, file, 4).then(Boolean, (error) => void expect(error.message).toBe('cut'));
      if (done) break;
      stops++;
      await expect(sandbox.startServices('ledger')).rejects.toThrow('only partly restored');
      await expect(restoreInto(sandbox, file, 5)).rejects.toThrow('needs the same file and count');
    }
    log.openWriter = openWriter;
    await sandbox.startAll();
    expect(stops).toBeGreaterThan(10);
    expect(await everythingIn(sandbox)).toEqual(before);
  });

  test('a restore that stops once the ledger has been written does not write it twice', async () => {
    const sandbox = empty();
    const { log } = sandbox.connection;
    const original = log.append;
    log.append = (writes) => (writes[0].topic === 'ledger.live' ? Promise.reject(new Error('cut')) : original(writes));
    await expect(restoreInto(sandbox, file)).rejects.toThrow('cut');
    await expect(sandbox.apply(SETTINGS)).rejects.toThrow('only partly restored');
    log.append = original;
    expect(await everythingIn(await restored(file, null, sandbox))).toEqual(before);
  });

  test('a damaged file is refused before anything is written', async () => {
    const bytes = readFileSync(file);
    const flipped = (index) => bytes.map((byte, position) => (position === index ? byte ^ 1 : byte));
    const sandbox = empty();
    for (const [damaged, problem] of [
      [bytes.subarray(0, -1), 'damaged or cut short'],
      [bytes.subarray(0, 20), 'damaged or cut short'],
      [flipped(bytes.length >> 1), 'damaged or cut short'],
      [Buffer.concat([bytes, Buffer.of(0)]), 'damaged or cut short'],
      [Buffer.from('sku,quantity\n'), 'not a Stockline backup'],
      [Buffer.alloc(0), 'not a Stockline backup'],
    ]) {
      writeFileSync(join(folder, 'damaged'), damaged);
      await expect(restoreInto(sandbox, join(folder, 'damaged'))).rejects.toThrow(problem);
    }
    expect((await sandbox.connection.log.describe(['settings', 'ledger.journal'])).size).toBe(0);
  });

  test('a deployment that runs, or has state, is refused', async () => {
    const sandbox = await started();
    await expect(restoreInto(sandbox, file)).rejects.toThrow('stop every service');
    await sandbox.stopServices(...sandbox.hosts.keys());
    await expect(restoreInto(sandbox, file)).rejects.toThrow('already has state');
  });

  test('a table that does not say how it moves fails the restore', async () => {
    const forgetful = services.map((service) =>
      service.name === 'orders'
        ? { ...service, processor: { ...service.processor, tables: [...service.processor.tables, table('new', flag)] } }
        : service,
    );
    const sandbox = empty();
    await expect(sandbox.run(restore(sandbox.connection, forgetful, file, 2))).rejects.toThrow(
      'how the table new moves',
    );
  });
});

test('a backup under unbroken traffic holds no half of an order', async () => {
  const original = await started();
  await original.send(...SKUS.map((sku) => count(sku, 10_000, '01:00')));
  let [sent, trading] = [0, true];
  const traffic = (async () => {
    for (; trading; await sleep(original.clock, 20)) {
      const lines = [
        [SKUS[sent % 12], 1],
        [SKUS[(sent + 5) % 12], 1],
      ];
      await sendEvents(original.connection, [order('placed', `o${sent++}`, '22:00', lines)]);
    }
  })();
  await original.clock.advance(300);
  const sentBefore = sent;
  const file = await backUp(original);
  trading = false;
  await original.run(traffic);
  await original.settle();
  expect((await everythingIn(original)).orderHealth.open).toBe(sent);

  const { stock, orderHealth } = await everythingIn(await restored(file, 5));
  expect(orderHealth.open).toBeGreaterThanOrEqual(sentBefore);
  expect(orderHealth.lines).toBe(2 * orderHealth.open);
  expect(Object.values(stock).reduce((sum, { reserved }) => sum + reserved, 0)).toBe(2 * orderHealth.open);
});

test('a snapshot that the ledger was still sweeping is finished after a restore', async () => {
  const original = await started();
  const skus = Array.from({ length: 9000 }, (_, index) => `S${index}`);
  await original.send(...skus.map((sku) => count(sku, 1, '01:00')));
  await original.send(...skus.slice(5).map((sku) => count(sku, 1, '02:00', { snapshotId: 's' })));
  // The end arrives once the backup has stopped waiting for input, so the pause catches the sweep.
  const { log } = original.connection;
  const append = log.append;
  log.append = async (writes) => {
    if (writes[0].topic !== 'settings') return append(writes);
    log.append = append;
    await sendEvents(original.connection, [end('s', 8995, '02:00')]);
    await sleep(original.clock, 1);
    return append(writes);
  };
  const sandbox = empty();
  await restoreInto(sandbox, await backUp(original), 2);
  await sandbox.startServices('snapshots');
  expect(await sandbox.run(listSnapshots(sandbox.connection))).toMatchObject([{ state: 'surveying' }]);
  await sandbox.startServices('ledger', 'increments', 'orders');
  expect(await sandbox.run(listSnapshots(sandbox.connection))).toMatchObject([{ state: 'applied', zeroed: 5 }]);
});

test('a lot whose close was still unread in the old log is closed in the new one', async () => {
  const original = await started();
  await original.send(count('A', 1, '01:00'));
  await original.send(lot('L', 'A'), bid('L', 'ann', 1000));
  const { log } = original.connection;
  const append = log.append;
  log.append = async (writes) => (writes[0].topic === 'auction.events' ? undefined : append(writes));
  await original.setTime(Date.parse(at('1d 12:01')));
  expect((await report(original)).lots.L.status).toBe('open');
  const sandbox = await restored(await backUp(original), null, empty(original.clock.now()));
  expect((await report(sandbox)).lots.L.status).toBe('sold');
});

test('a backup waits for unread input, and one that fails leaves the last file as it was', async () => {
  const original = await started();
  await original.send(count('A', 5, '01:00'));
  const file = await backUp(original, join(mkdtempSync(join(folder, 'only-')), 'stock.backup'));
  const bytes = readFileSync(file);
  await original.stopServices('ledger');
  await original.send(move('m', 'A', 1, '02:00'));
  await expect(backUp(original, file)).rejects.toThrow('still waiting for ledger');
  expect(readdirSync(join(file, '..'))).toEqual(['stock.backup']);
  expect(readFileSync(file)).toEqual(bytes);

  writeFileSync(file, 'sku,quantity\n');
  await expect(backUp(original, file)).rejects.toThrow('is not a backup');
  expect(existsSync(file)).toBe(true);
});

describe('versions never go backwards', () => {
  let original;
  let file;
  beforeAll(async () => {
    original = await started();
    await original.send(count('A', 5, '01:00'), count('QUIET', 1, '01:00'));
    file = await backUp(original);
    for (const id of ['x', 'y']) await original.send(move(id, 'A', 1, '02:00'), move(id, 'LATER', 1, '02:00'));
  });

  test('a channel that was added after the backup is paused, and its topic is continued', async () => {
    const sandbox = empty(EVENING, 1);
    await sandbox.apply({ ...BASE_SETTINGS, channels: { ...BASE_SETTINGS.channels, outlet: {} } });
    const last = { sku: 'A', channel: 'outlet', delta: 7, available: 7, version: 1, causedAt: EVENING };
    await sandbox.run(sendValues(sandbox.connection, availability('outlet'), [last]));
    await restored(file, null, sandbox);
    const sent = (await report(sandbox)).topics['availability.outlet'].filter(({ sku }) => sku === 'A');
    expect(sent).toMatchObject([{ version: 1 }, { version: 2, delta: -7, available: 0 }]);
  });

  test('topics that are ahead of the backup are continued', async () => {
    const sandbox = empty();
    await sandbox.apply(BASE_SETTINGS);
    for (const partition of [0, 1, 2]) {
      for await (const page of readAll(original.connection, 'availability.web', partition)) {
        const records = page.records.reduce((all, { key, value }) => all.add(key, value), new Records());
        await sandbox.run(sandbox.connection.log.append([{ topic: 'availability.web', partition, records }]));
      }
    }
    await restored(file, null, sandbox);
    expect((await published(sandbox, 'A')).at(-1)).toMatchObject({ version: 4, delta: -2, available: 5 });
    expect((await published(sandbox, 'LATER')).at(-1)).toMatchObject({ version: 3, delta: -2, available: 0 });
    expect(await published(sandbox, 'QUIET')).toMatchObject([{ version: 1 }]);
  });

  test('new topics get every SKU, above any version that was lost with the old ones', async () => {
    let highest = 3;
    for (const time of ['23:10', '23:11']) {
      const sandbox = await restored(file, 2, empty(Date.parse(at(time))));
      await sandbox.send(move('x', 'A', 1, '02:00'), move('x', 'LATER', 1, '02:00'));
      const [first, second] = await published(sandbox, 'A');
      expect([first, second]).toMatchObject([{ available: 5 }, { available: 6, version: first.version + 1 }]);
      expect(await published(sandbox, 'QUIET')).toMatchObject([{ available: 1, version: first.version }]);
      expect(await published(sandbox, 'LATER')).toMatchObject([{ available: 1, version: first.version }]);
      expect(first.version).toBeGreaterThan(highest);
      highest = second.version;
    }
  });
});
