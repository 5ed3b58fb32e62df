import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attachConnector } from '../../../connectors/kit/connector';
import { rangesOf } from '../../../runtime/log/ranges';
import { Sandbox } from '../../../sandbox/sandbox';
import { reportOf } from '../../../sandbox/simulation-report';
import { DAY_MS, HOUR_MS } from '../../../schemas/values';
import { loadServices, SERVICE_NAMES } from '../../../services/hosting';
import { bid, close, lot } from '../../../test/support/auction-events';
import { injectBrokerFaults } from '../../../test/support/broker-faults';
import { at, BASE_SETTINGS, count, order } from '../../../test/support/scenario';
import { backup } from './backup';
import { restore } from './restore';

const NOW = Date.parse(at('23:00'));
const OUTPUT = ['orders.outcomes', 'orders.rejections', 'auction.settlements', 'notifications', 'alerts'];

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

/** The original starts earlier, so that its parked rows are due in a restored one. */
function empty(now = NOW + HOUR_MS) {
  sandboxes.push(new Sandbox({ now, partitions: 3 }));
  return sandboxes.at(-1);
}

const oversold = (orderId) => order('placed', orderId, '03:00', [['GONE', 1]], { buyer: `${orderId}@example.com` });
const restoreInto = (sandbox, file, count) => sandbox.run(restore(sandbox.connection, services, file, count));

async function backUp(sandbox) {
  const file = join(folder, `${++files}.backup`);
  await sandbox.run(backup(sandbox.connection, services, file, 60_000));
  return file;
}

/** Runs a connector for a while, and returns the id of each rejection that it tried, by order. */
async function refunds(sandbox, failing = '') {
  const tried = [];
  async function onOutcome({ id, orderId }) {
    tried.push([orderId, id]);
    if (orderId === failing) throw new Error('HTTP 500');
  }
  const options = { channel: 'web', push: async () => {}, onOutcome, onlyRejections: true };
  const connector = await sandbox.run(attachConnector(sandbox.connection, options));
  await sandbox.setTime(sandbox.clock.now() + 60_000);
  await sandbox.clock.advance(2000);
  expect(connector.notReadyReason()).toBeNull();
  await sandbox.run(connector.stop());
  return tried.sort();
}

async function outputOf(sandbox) {
  const { topics } = await sandbox.run(reportOf(sandbox.connection));
  return OUTPUT.map((name) => topics[name].map((value) => JSON.stringify(value)).sort());
}

async function mailsIn({ connection }) {
  return (await rangesOf(connection, ['mailer.outbox']))[0].end;
}

/** At the backup, `taken` has been refunded, `owed` has failed, and `unread` has yet to reach the connector. */
async function trade(sandbox) {
  await sandbox.apply(BASE_SETTINGS);
  await sandbox.startAll();
  await sandbox.send(count('GONE', 0, '01:00'), count('A', 5, '01:00'));
  await sandbox.send(oversold('taken'), oversold('owed'), order('placed', 'odd', '03:00', [['UNKNOWN', 1]]));
  await sandbox.send(lot('L', 'A'), bid('L', 'ann', 5000), close('L'));
  await refunds(sandbox, 'owed');
  await sandbox.send(oversold('unread'));
  return backUp(sandbox);
}

describe('a backup that is restored elsewhere', () => {
  let file;
  let output;
  let owed;
  beforeAll(async () => {
    const original = empty(NOW);
    file = await trade(original);
    output = await outputOf(original);
    owed = await refunds(original);
    expect(owed.map(([orderId]) => orderId)).toEqual(['owed', 'unread']);
    expect(OUTPUT.filter((_, index) => output[index].length === 0)).toEqual([]);
  });

  test.each([1, 5])('has all output in %i partitions, and owes the same refunds under the same ids', async (count) => {
    const first = empty();
    await restoreInto(first, file, count);
    await first.startAll();
    const second = empty();
    await restoreInto(second, await backUp(first), 2);
    await second.startAll();
    for (const sandbox of [first, second]) {
      expect([await outputOf(sandbox), await refunds(sandbox), await refunds(sandbox)]).toEqual([output, owed, []]);
    }
  });

  test('owes the same when the restore is interrupted after every commit', async () => {
    const sandbox = empty();
    const { log } = sandbox.connection;
    const { openWriter } = log;
    for (let allowed = 1, done = false; !done; allowed++) {
      let left = allowed;
      log.openWriter = async (id) => {
        const writer = await openWriter(id);
        return { commit: (writes) => (left-- ? writer.commit(writes) : Promise.reject(new Error('cut'))) };
      };
      done = await restoreInto(sandbox, file, 2).then(Boolean, (error) => void expect(error.message).toBe('cut'));
    }
    log.openWriter = openWriter;
    await sandbox.startAll();
    expect([await outputOf(sandbox), await refunds(sandbox)]).toEqual([output, owed]);
  });

  test('writes no apology a second time, however old the backup is', async () => {
    const sandbox = empty(NOW + 40 * DAY_MS);
    await restoreInto(sandbox, file, 1);
    const unsent = await mailsIn(sandbox);
    await sandbox.startAll();
    expect([unsent > 0, await mailsIn(sandbox)]).toEqual([true, unsent]);
  });
});

describe('a backup that is restored in place', () => {
  const JOURNALS = ['snapshots', 'skus', 'ledger', 'orders', 'channels', 'auctions', 'mailer'].map(
    (name) => `${name}.journal`,
  );

  async function restoreAfter(alsoLost: string[], afterBackup = async (_sandbox) => {}) {
    const sandbox = empty();
    const faults = injectBrokerFaults(sandbox.connection.log);
    const file = await trade(sandbox);
    await afterBackup(sandbox);
    await sandbox.stopServices(...sandbox.hosts.keys());
    for (const topic of [...JOURNALS, 'ledger.changes', ...alsoLost]) await faults.recreateTopic(topic);
    await restoreInto(sandbox, file, null);
    await sandbox.startAll();
    expect([...sandbox.hosts.values()].flatMap((host) => host.notReadyReasons)).toEqual([]);
    return sandbox;
  }

  test.each([
    [[]],
    [['connector.web']],
    [['orders.outcomes']],
    [['orders.outcomes', 'connector.web', 'availability.web']],
  ])('owes the same refunds when %j was lost too', async (lost) => {
    const sandbox = await restoreAfter(lost);
    expect((await refunds(sandbox)).map(([orderId]) => orderId)).toEqual(['owed', 'unread']);
  });

  test('neither refunds nor apologises again for an order that came after the backup', async () => {
    let mails;
    const sandbox = await restoreAfter([], async (sandbox) => {
      await sandbox.send(oversold('later'));
      expect(await refunds(sandbox)).toHaveLength(3);
      mails = await mailsIn(sandbox);
    });
    expect([await refunds(sandbox), await mailsIn(sandbox)]).toEqual([[], mails]);
    await sandbox.send(order('placed', 'later', '04:00', [['GONE', 2]]));
    expect(await refunds(sandbox)).toEqual([['later', expect.any(String)]]);
  });
});
