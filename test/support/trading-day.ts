import { republish } from '../../client/admin/repairs';
import { listDeadLetters } from '../../client/dead-letters/dead-letters';
import { waitingSkus } from '../../client/queries/catalog';
import { historyOf } from '../../client/queries/history';
import { listOrders, orderHealth } from '../../client/queries/orders';
import { listSnapshots } from '../../client/queries/snapshots';
import { stockHealth } from '../../client/queries/stock-health';
import type { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { lastAckQuery } from '../../schemas/queries/channels';
import { bid, close, deposit, lot, outbound, prefers, topUp } from './auction-events';
import { at, BASE_SETTINGS, count, end, move, order, send } from './scenario';

export const SKUS = Array.from({ length: 12 }, (_, index) => `SKU-${index}`);
export const SETTINGS = { ...BASE_SETTINGS, newSkus: 'catalog-only' };
export const EVENING = Date.parse(at('23:00'));

const inSnapshot = (snapshotId, sku, quantity, time, warehouse = 'w2') =>
  count(sku, quantity, time, { snapshotId, warehouse });
const deliveries = Array.from({ length: 9 }, (_, index) => move(`delivery-${index}`, 'SKU-0', 1, `09:0${index}`));

/** Leaves something unfinished in every service: open orders, lots, a debt, a digest, and half of a snapshot. */
export async function firstHalf(sandbox: Sandbox): Promise<void> {
  const longAgo = '2026-02-27T10:00:00Z';
  await sandbox.setTime(Date.parse(longAgo));
  await sandbox.send(count('SKU-3', 20, longAgo));
  await sandbox.send(order('placed', 'old', longAgo, [['SKU-3', 1]]));
  await sandbox.setTime(EVENING);
  const steps = [
    [...SKUS, 'GHOST'].map((sku) => send('catalog.skus', { sku, name: `The ${sku}` })),
    [...SKUS, 'UNLISTED-1', 'UNLISTED-2', 'UNLISTED-3'].map((sku) => count(sku, 20, '01:00')),
    // Partitions see different snapshots, and so number them differently.
    ...SKUS.map((sku, index) => [inSnapshot(`spot-${index}`, sku, 5, '01:10')]),
    ...SKUS.slice(0, 10).map((_, index) => [inSnapshot(`recount-${index}`, 'SKU-1', 5, `01:2${index}`)]),
    [...SKUS.map((sku) => inSnapshot('whole', sku, 2, '02:00', 'w3')), end('whole', 12, '02:00', { warehouse: 'w3' })],
    [
      ...SKUS.slice(0, 6).map((sku) => inSnapshot('half', sku, 7, '03:00')),
      inSnapshot('half', 'NOWHERE', undefined, '03:00'),
      end('half', 12, '03:00', { warehouse: 'w2' }),
    ],
    deliveries,
    SKUS.map((sku, index) => order('placed', `open-${index}`, '22:00', [[sku, 2]])),
    [order('placed', 'done', '10:00', [['SKU-2', 1]]), order('shipped', 'done', '11:00')],
    [order('placed', 'unpaid', '22:30', [['SKU-4', 3]], { expiresAt: at('1d 06:00') })],
    [order('placed', 'too-many', '22:40', [['SKU-5', 900]]), order('placed', 'unknown', '22:40', [['GHOST', 1]])],
    [prefers('ann', { digest: true, email: 'ann@example.com' }), lot('running', 'SKU-6'), lot('sold', 'SKU-7')],
    [deposit('ann', 200), bid('running', 'bob', 1100), bid('sold', 'ann', 1500)],
    [close('sold')],
    [send('channel.acks', { channel: 'web', sku: 'SKU-0', version: 1, causedAt: at('22:58'), appliedAt: at('22:59') })],
    [count('SKU-0', 1, '04:00', { channel: 'no-such-channel' })],
  ];
  for (const events of steps) await sandbox.send(...JSON.parse(JSON.stringify(events)));
  await sandbox.run(republish(sandbox.connection, { sku: 'SKU-8', by: 'kim', reason: 'a test' }));
  await sandbox.settle();
}

/** Each step comes out right only if something from the first half has been remembered. */
export async function secondHalf(sandbox: Sandbox): Promise<void> {
  const steps = [
    [...deliveries, order('placed', 'done', '10:00', [['SKU-2', 1]])],
    [
      ...SKUS.slice(0, 11).map((sku) => inSnapshot('half', sku, 7, '03:00')),
      inSnapshot('half', 'NOWHERE', undefined, '03:00'),
    ],
    // The complete snapshot of w3 left this SKU out, and is newer.
    [count('UNLISTED-1', 9, '01:30', { warehouse: 'w3' })],
    SKUS.map((_, index) => order(index % 2 ? 'shipped' : 'cancelled', `open-${index}`, '22:50')),
    [send('catalog.skus', { sku: 'UNLISTED-2' }), count('GHOST', 4, '22:55')],
    [topUp('sold', 1300, '22:55')],
    [outbound('shipped', 'sold', '22:58')],
  ];
  for (const events of steps) await sandbox.send(...JSON.parse(JSON.stringify(events)));
  await sandbox.setTime(Date.parse(at('2d 00:00')));
}

/** All that a user can ask, apart from versions and from the order in which partitions answer. */
export function everythingIn(sandbox: Sandbox) {
  const { connection } = sandbox;
  const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();
  async function ask() {
    const { stock, lots, bidders } = await reportOf(connection);
    const history = {};
    for (const sku of Object.keys(stock)) history[sku] = (await historyOf(connection, sku)).entries;
    return {
      stock,
      lots,
      bidders,
      history,
      orders: sorted((await listOrders(connection, { only: 'open', limit: 100 })).orders),
      orderHealth: await orderHealth(connection),
      stockHealth: await stockHealth(connection),
      snapshots: sorted(await listSnapshots(connection)),
      waiting: sorted(await waitingSkus(connection, 100)),
      deadLetters: (await listDeadLetters(connection)).letters.map(({ refusedAt, ...letter }) => letter),
      ack: await connection.queries.ask(lastAckQuery, 'web', { channel: 'web', sku: 'SKU-0' }),
    };
  }
  return sandbox.run(ask());
}

/** The part of it that no later release may change. */
export async function standing(sandbox: Sandbox) {
  const { stock, lots, history, orderHealth } = await everythingIn(sandbox);
  const each = (byKey, view) => Object.fromEntries(Object.entries(byKey).map(([key, value]) => [key, view(value)]));
  return {
    stock: each(stock, ({ onHand, reserved, available }) => `${onHand} ${reserved} ${available.web}`),
    lots: each(lots, ({ status, winner, price, escrow }) => `${status} ${winner} ${price} ${escrow}`),
    entries: each(history, (entries) => entries.length),
    openOrders: orderHealth.open,
  };
}
