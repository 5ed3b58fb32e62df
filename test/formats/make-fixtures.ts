import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { publishPause } from '../../runtime/settings/published-settings';
import { post } from '../../runtime/stages/post';
import { Sandbox } from '../../sandbox/sandbox';
import { auctionsInbox } from '../../schemas/messages/auctions';
import { channelsInbox } from '../../schemas/messages/channels';
import { ledgerLive } from '../../schemas/messages/ledger';
import { mailerInbox } from '../../schemas/messages/mailer';
import { ordersInbox } from '../../schemas/messages/orders';
import { skusBulk, skusLive } from '../../schemas/messages/skus';
import { snapshotsInbox } from '../../schemas/messages/snapshots';
import { DAY_MS } from '../../schemas/values';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { lot } from '../support/auction-events';
import { at, count, delivery, move, order, send } from '../support/scenario';
import { EVENING, firstHalf, SETTINGS, secondHalf, standing } from '../support/trading-day';
import { CURRENT, packData, RELEASED } from './fixture-files';
import { fingerprints } from './stored-shapes';

const SIGNED = { by: 'kim', reason: 'a test' };

/** Fills the tables that the trading day leaves empty. Each story has SKUs of its own. */
async function newTables(sandbox: Sandbox): Promise<void> {
  const skus = ['PICKED', 'DOUBTED', 'LOST', 'DRIFTED'];
  const steps = [
    skus.map((sku) => send('catalog.skus', { sku })),
    [send('catalog.skus', { sku: 'PAIR', components: [{ sku: 'PICKED', quantity: 2 }] })],
    [send('catalog.skus', { sku: 'PAIR-NAME', sameAs: 'PAIR' })],
    [send('catalog.skus', { sku: 'PAIR', components: [{ sku: 'DRIFTED', quantity: 2 }] })],
    [send('catalog.skus', { sku: 'CYCLE', sameAs: 'CYCLE' })],
    skus.map((sku) => count(sku, 20, '01:00')),
    ['PICKED', 'DOUBTED', 'LOST'].map((sku) => order('placed', sku, '22:00', [[sku, 10]])),
    [order('placed', 'kit', '22:00', [['UNCOUNTED-KIT', 1]])],
    [send('catalog.skus', { sku: 'UNCOUNTED-KIT', components: [{ sku: 'UNCOUNTED', quantity: 2 }] })],
    [move('pick', 'PICKED', -10, '22:10', { kind: 'pick' })],
    [count('DOUBTED', 10, '22:10')],
    [order('placed', 'in-doubt', '22:20', [['DOUBTED', 1]])],
    [move('loss', 'LOST', -10, '22:10')],
    [order('shipped', 'LOST', '22:20')],
    [count('MOVED', 1, '01:00'), count('MOVED', 1, '01:00', { warehouse: 'w2' })],
    [order('placed', 'MOVED', '22:00', [['MOVED', 1]])],
    [count('MOVED', 0, '22:10')],
    [count('DRIFTED', 9, '22:10', { snapshotId: 'drifted' })],
    [delivery('expected', 'PO', '22:10', [['DRIFTED', 5]], { dueAt: at('5d 09:00') })],
    // Long ids make a handover of more than one piece.
    Array.from({ length: 80 }, (_, n) => move(String(n).padStart(250, '0'), 'RENAMED', 1, '22:10')),
    [send('catalog.skus', { sku: 'RENAMED', sameAs: 'NEW-NAME' })],
  ];
  for (const events of steps) await sandbox.send(...JSON.parse(JSON.stringify(events)));
}

/** Stops the services one by one, so that some rows exist only because others are behind, and every inbox has mail. */
async function stopInMidStride(sandbox: Sandbox): Promise<void> {
  const tell = async (inbox, key, message) => {
    await sandbox.run(post(sandbox.connection, inbox, key, message));
    await sandbox.settle();
  };
  const mail = { id: 'mail', to: 'ann@example.com', subject: 'Hello', body: 'Hello', writtenAt: EVENING, deferrals: 0 };
  await tell(mailerInbox, null, { type: 'deferred', mail });
  await sandbox.stopServices('increments');
  await sandbox.send(move('awaited', 'SKU-9', 100, '22:00'));
  await sandbox.send(order('placed', 'parked', '22:10', [['SKU-9', 60]]), count('SKU-10', 3, '22:10'));
  const assets = ['SKU-9', 'SKU-10'].map((sku, index) => [sku, index === 0 ? 60 : 1]);
  await sandbox.send(lot('undecided', 'SKU-9', { assets: assets.map(([sku, quantity]) => ({ sku, quantity })) }));
  await sandbox.run(publishPause(sandbox.connection, EVENING + 5000));
  await sandbox.run(
    post(sandbox.connection, ledgerLive, null, {
      type: 'republish',
      repairId: 'all',
      sku: null,
      channel: null,
      ...SIGNED,
    }),
  );
  await sandbox.clock.advance(100);
  await sandbox.stopServices('ledger');
  await sandbox.run(publishPause(sandbox.connection, 0));
  await sandbox.send(order('placed', 'unread', '22:20', [['SKU-11', 1]]), count('SKU-11', 30, '22:20'));
  await sandbox.stopServices(...sandbox.hosts.keys());

  const scope = { snapshotId: 'none', warehouse: 'w1', channel: null };
  await tell(skusLive, 'UNLISTED-3', {
    type: 'described',
    definition: null,
    removed: false,
    sku: 'UNLISTED-3',
    name: null,
    terms: null,
    updatedAt: null,
  });
  await tell(skusBulk, 'SKU-0', { type: 'wantedInBulk', sku: 'SKU-0' });
  await tell(snapshotsInbox, 'none', { type: 'discard', ...scope, ...SIGNED });
  await tell(ordersInbox, 'web/old', {
    type: 'release',
    channel: 'web',
    orderId: 'old',
    commandId: 'c',
    repair: SIGNED,
  });
  await tell(channelsInbox, 'web', { type: 'published', channel: 'web', sku: 'SKU-0', version: 1 });
  await tell(auctionsInbox, null, {
    type: 'bid',
    eventId: 'e',
    lotId: 'running',
    bidder: 'cy',
    amount: 5000,
    occurredAt: EVENING,
  });
  await tell(mailerInbox, null, { type: 'digestAddress', party: 'ann', to: 'anne@example.com' });
}

/** Starts the trading day, after a delivery that has expired by then. */
async function start(options): Promise<Sandbox> {
  const sandbox = await Sandbox.start({ ...options, now: EVENING - 31 * DAY_MS });
  await sandbox.send(delivery('closed', 'EXPIRED', '2026-01-01T00:00:00Z'));
  await sandbox.setTime(EVENING);
  return sandbox;
}

async function main(): Promise<void> {
  if (basename(CURRENT) in RELEASED) throw new Error('this version has been released; raise it in package.json first');
  const dataDir = mkdtempSync(join(tmpdir(), 'stockline-fixtures-'));
  const services = await loadServices(SERVICE_NAMES);
  rmSync(CURRENT, { recursive: true, force: true });
  mkdirSync(CURRENT, { recursive: true });
  const save = (name: string, value: unknown) =>
    writeFileSync(join(CURRENT, name), `${JSON.stringify(value, null, 1)}\n`);
  // With no memory for rows, they all reach the SQLite files.
  const options = { settings: SETTINGS, partitions: 2, limits: { cacheBytes: 0 } };

  const stored = await start({ ...options, dataDir });
  await firstHalf(stored);
  await newTables(stored);
  // The changelog writes its files when it is asked something.
  await standing(stored);
  await stored.run(backup(stored.connection, services, join(CURRENT, 'stock.backup'), 60_000));
  await stopInMidStride(stored);
  await stored.close();
  packData(dataDir, join(CURRENT, 'data'));
  rmSync(dataDir, { recursive: true });

  // What should come of the files is worked out without them.
  const expected = {};
  for (const source of ['backup', 'data']) {
    const twin = await start(options);
    await firstHalf(twin);
    await newTables(twin);
    if (source === 'data') await stopInMidStride(twin).then(() => twin.startAll());
    await secondHalf(twin);
    expected[source] = await standing(twin);
    await twin.close();
  }
  save('expected.json', expected);
  save('shapes.json', await fingerprints());
}

void main();
