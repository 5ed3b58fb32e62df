import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { publishedSettings } from '../../client/admin/settings';
import { listChannelSync } from '../../client/channels/channel-sync';
import type { Account } from '../../connectors/marketplace/marketplace';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { allegroStandIn } from '../stand-ins/allegro';
import { woocommerceStandIn } from '../stand-ins/woocommerce';
import { Market, MINUTE, Remote, SECOND } from './market';

let market: Market;
let shop;
let variants = 0;

/** A marketplace with no delays, and with some of its account replaced. */
function open(change: (account: Account) => Partial<Account> = () => ({}), standIn = allegroStandIn) {
  const { marketplace } = standIn;
  const changed = (own) => {
    const account = { ...own, pace: { ...own.pace, pullIntervalMs: 2000, applyDelayMs: 0, orderDelayMs: 0 } };
    return { ...account, ...change(account) };
  };
  const variant = {
    ...marketplace,
    name: `variant${++variants}`,
    open: (context) => changed(marketplace.open(context)),
  };
  market = new Market({ shop: { ...standIn, marketplace: variant } });
  shop = market.remotes.shop.shop;
}

async function start(stock) {
  await market.apply();
  await market.count(stock);
  await market.startConnectors();
  await market.clock.advance(10 * SECOND);
}

function recordWrites() {
  const writes = [];
  shop.onWrite = (_, quantity) => writes.push(quantity);
  return writes;
}

function sendAsWebhook({ id: orderId, lines: [{ id: lineId, sku, quantity }] }) {
  const state = { type: 'state', channel: 'shop', orderId, occurredAt: new Date(shop.now()).toISOString() };
  return market.send({ topic: 'orders.events', value: { ...state, lines: [{ lineId, sku, quantity }] } });
}

afterEach(() => market.close());

test('a sale that the search does not show yet is taken off every push', async () => {
  let hidden = false;
  open(({ pace, orders }) => ({
    pace: { ...pace, orderDelayMs: 2 * MINUTE },
    async *orders(cursor) {
      if (!hidden) yield* orders(cursor);
    },
  }));
  const listing = shop.list('A', 10);
  await start({ A: 10 });
  const writes = recordWrites();
  hidden = true;
  shop.sell([[listing, 2]]);
  await market.sellAtTill('A', 5);
  await market.clock.advance(MINUTE);
  expect(writes).toEqual([3]);
  hidden = false;
  await market.clock.advance(3 * MINUTE);
  expect([writes, await market.alerts('listing_edited')]).toEqual([[3], []]);
});

test('an order that a webhook has brought in is not taken off twice', async () => {
  open(({ pace }) => ({ pace: { ...pace, pullIntervalMs: MINUTE } }));
  const listing = shop.list('A', 10);
  await start({ A: 10 });
  await sendAsWebhook(shop.sell([[listing, 2]]));
  await market.clock.advance(2 * MINUTE);
  expect([shop.writes, listing.quantity, (await market.stock('A')).reserved]).toEqual([0, 8, 2]);
});

test('an unpaid order that is booked just before a crash is still replaced when it is merged', async () => {
  open();
  const listing = shop.list('A', 10);
  await start({ A: 10 });
  const unpaid = shop.sell([[listing, 2]], 'pending');
  await market.killConnectorsAfterWriting('orders.events');
  shop.ship(shop.merge([unpaid]));
  await market.startConnectors();
  await market.clock.advance(10 * SECOND);
  expect(await market.stock('A')).toMatchObject({ onHand: 8, reserved: 0 });
});

test('a connector that was down when its channel went live acts only on the rejections since', async () => {
  open();
  const listing = shop.list('A', 9);
  market.remotes.shop.settings = { mode: 'watch' };
  await start({ A: 0 });
  await market.stopConnectors();
  const orders = [];
  for (const mode of ['watch', 'live']) {
    market.remotes.shop.settings = { mode };
    await market.apply();
    orders.push(shop.sell([[listing, 1]]));
    await sendAsWebhook(orders.at(-1));
    await market.clock.advance(SECOND);
  }
  await market.startConnectors();
  await market.clock.advance(10 * SECOND);
  expect([shop.refunds.map(({ orderId }) => orderId), (await market.apologies()).length]).toEqual([[orders[1].id], 1]);
});

test('the time for which a channel was watched is no part of its delay', async () => {
  open();
  const listing = shop.list('A', 9);
  market.remotes.shop.settings = { mode: 'watch' };
  await start({ A: 4 });
  await market.clock.advance(2 * MINUTE);
  market.remotes.shop.settings = { mode: 'live' };
  await market.apply();
  await market.clock.advance(10 * SECOND);
  const { connection } = market.sandbox;
  const views = await market.clock.run(
    listChannelSync(connection, await market.clock.run(publishedSettings(connection))),
  );
  expect([listing.quantity, views[1].state]).toEqual([4, 'ok']);
});

test('a person is asked about what is rejected while watching, and not about what was before the connector', async () => {
  open();
  const listing = shop.list('A', 9);
  const file = { channels: { shop: {} } };
  await market.sandbox.apply(file);
  await market.sandbox.startServices('snapshots', 'skus', 'ledger', 'orders', 'channels');
  await market.count({ A: 0 });
  await market.clock.advance(SECOND);
  await sendAsWebhook({ id: 'old', lines: [{ id: '1', sku: 'A', quantity: 1 }] });
  await market.clock.advance(SECOND);
  market.remotes.shop.settings = { mode: 'watch' };
  await start({});
  const order = shop.sell([[listing, 2]]);
  await market.clock.advance(10 * SECOND);
  expect([(await market.records('orders.rejections')).length, await market.alerts('oversold')]).toEqual([
    2,
    [expect.stringContaining(`2 of A on shop by hand (order ${order.id},`)],
  ]);
});

test("a channel that is given another address loads that shop's listings and open orders", async () => {
  open(undefined, woocommerceStandIn);
  const { standIn } = market.remotes.shop;
  const real = new Remote(standIn, 'http://127.0.0.1:9', market.clock);
  const [other, listing] = [real.shop.list('OTHER', 7), real.shop.list('B', 10)];
  real.shop.sell([[listing, 3]]);
  await market.clock.advance(10 * MINUTE);
  shop.list('A', 1);
  await start({ A: 1, B: 9 });
  await market.stopConnectors();
  market.remotes.shop = real;
  await market.sellAtTill('A', 1);
  await start({});
  expect([other.quantity, listing.quantity, (await market.stock('B')).reserved]).toEqual([7, 6, 3]);
});

test("a listing's own sales spend none of its daily budget, whose last push is kept for a zero", async () => {
  open(({ pace }) => ({ pace: { ...pace, dailyBudget: { pushes: 3, timeZone: 'UTC' } } }));
  const listing = shop.list('A', 9);
  await start({ A: 9 });
  const writes = recordWrites();
  for (const sell of [
    ...Array(3).fill(() => shop.sell([[listing, 1]])),
    ...[1, 1, 1, 3].map((units) => () => market.sellAtTill('A', units)),
  ]) {
    await sell();
    await market.clock.advance(5 * SECOND);
  }
  expect(writes).toEqual([5, 4, 0]);
});

test('a push that is accepted is read back, and one that never shows is reported', async () => {
  open(({ pace, push }) => ({
    pace: { ...pace, applyDelayMs: 10 * SECOND },
    async push(changes) {
      market.clock.schedule(() => push(changes.filter(({ listing }) => listing.sku !== 'STUCK')), 8 * SECOND, 'poll');
      return [];
    },
  }));
  const [slow] = [shop.list('SLOW', 9), shop.list('STUCK', 9)];
  const writes = recordWrites();
  await start({ SLOW: 5, STUCK: 5 });
  await market.until(
    () => market.alerts('channel_stale'),
    [expect.stringMatching(/STUCK.*accepted, but does not show/)],
    5 * MINUTE,
  );
  expect([slow.quantity, writes, await market.alerts('listing_edited')]).toEqual([5, [5], []]);
});

test('a backlog goes in bulk, a zero overtakes it, and what the upload overwrote or missed is mended after a crash', async () => {
  const uploads = [];
  let ended = false;
  open(
    ({ pace }) => ({
      pace: { ...pace, pushSize: 1, pushesPerSecond: 0.5 },
      bulkUpload: {
        minSize: 10,
        maxSize: 100,
        submit: async (changes) => String(uploads.push(changes)),
        hasEnded: async () => ended,
      },
    }),
    woocommerceStandIn,
  );
  const listings = Array.from({ length: 30 }, (_, index) => shop.list(`S${index}`, 9));
  await start(Object.fromEntries(listings.map(({ sku }) => [sku, 5])));
  const [missed, soldOut] = uploads[0].map(({ listing }) => shop.listings.get(listing.id));
  await market.count({ [soldOut.sku]: 0 });
  await market.until(() => soldOut.quantity, 0, 5 * SECOND);

  await market.killConnectors();
  for (const { listing, quantity } of uploads[0].slice(1)) shop.edit(shop.listings.get(listing.id), quantity);
  ended = true;
  await market.startConnectors();
  await market.until(
    () => listings.map(({ quantity }) => quantity),
    listings.map((listing) => (listing === soldOut ? 0 : 5)),
    MINUTE,
  );
  expect([uploads.length, shop.writes < 12, missed.quantity, await market.alerts('listing_edited')]).toEqual([
    1,
    true,
    5,
    [],
  ]);
});

test('a listing that is deleted, given another SKU or handed to the marketplace is followed', async () => {
  open();
  const [deleted, renamed, handedOver] = [shop.list('A', 5), shop.list('B', 5), shop.list('C', 5)];
  await start({ A: 5, B: 5, C: 5, D: 7 });
  shop.listings.delete(deleted.id);
  renamed.sku = 'D';
  handedOver.kind = 'fulfilled';
  await market.count({ A: 1, B: 1, C: 1 });
  await market.clock.advance(10 * SECOND);
  expect([renamed.quantity, handedOver.quantity, shop.violations, await market.alerts('channel_stale')]).toEqual([
    7,
    5,
    [],
    [],
  ]);
  expect((await market.status('shop')).listings).toMatchObject({ same: 1, different: 0, leftAlone: 1 });
});

test('a restore keeps the login and the cursor, so it finds what happened since the backup', async () => {
  open();
  const listing = shop.list('A', 9);
  await start({ A: 9 });
  const order = shop.sell([[listing, 2]]);
  await market.clock.advance(2 * MINUTE);
  const folder = mkdtempSync(join(tmpdir(), 'connector-backup-'));
  const [path, services] = [join(folder, 'stock.backup'), await loadServices([...SERVICE_NAMES])];
  await market.sandbox.startServices('changelog', 'auctions', 'mailer');
  await market.clock.run(backup(market.sandbox.connection, services, path, MINUTE));
  await market.stopConnectors();
  await market.clock.advance(SECOND);
  shop.ship(order);

  const old = market;
  market = new Market({ shop: old.remotes.shop.standIn });
  market.clock.wallMs = old.clock.now() + SECOND;
  // The first refresh token has been spent, so only the stored ones can log in.
  Object.assign(market.variables, old.variables);
  market.remotes.shop = old.remotes.shop;
  await old.close();
  await market.clock.run(restore(market.sandbox.connection, services, path, 1));
  rmSync(folder, { recursive: true });
  await market.apply();
  await market.startConnectors();
  await market.until(() => market.stock('A'), expect.objectContaining({ onHand: 7, reserved: 0 }), MINUTE);
});
