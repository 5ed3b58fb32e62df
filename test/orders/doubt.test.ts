import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { getOrder, listOrders, orderHealth } from '../../client/queries/orders';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { startGateway } from '../gateway/rig';
import { at, BASE_SETTINGS, count, move, order, play } from '../support/scenario';

/** The count has fallen by what X ordered, so the other orders may be covered after all. */
const inDoubt = (...ids: string[]) => [
  [count('A', 20, '01:00'), order('placed', 'X', '02:00', [['A', 10]])],
  [count('A', 10, '03:00')],
  ...ids.map((id) => [order('placed', id, '03:30', [['A', 1, 'L']], { orderNumber: `#${id}`, paid: false })]),
];

test('a person lists the lines in doubt, and keeps or rejects them, by the command and over HTTP', async () => {
  const { deployment, api, send } = await startGateway();
  try {
    for (const events of inDoubt('P', 'Q', 'R')) await send(...events);
    const signed = { channel: 'Web', by: 'ann', reason: 'I looked' };
    expect((await deployment.cli(['orders', '--doubted'])).stdout.match(/web\/\w .* L +A +1/g)).toHaveLength(3);
    expect(await deployment.cli(['keep', 'P', '--line', 'L', '--by', 'bob', '--reason', 'on the shelf'])).toMatchObject(
      {
        code: 0,
        stdout: 'Kept 1 unit of web/P backordered.\n',
      },
    );
    expect((await api.post('/v1/order/reject', { ...signed, orderId: 'Q' })).body).toMatchObject({
      resolved: [{ lineId: 'L', quantity: 1, verdict: 'reject', by: 'ann', reason: 'I looked' }],
      order: { status: 'closed', doubted: [], lines: [{ rejected: 1, toRefund: 1 }] },
    });
    const refused = [{ orderId: 'P' }, { orderId: 'R', lineId: 'other' }, { orderId: 'R', reason: ' ' }];
    const answers = await Promise.all(refused.map((more) => api.post('/v1/order/reject', { ...signed, ...more })));
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 400]);
    expect((await api.get('/v1/orders', { only: 'doubted' })).body.orders).toMatchObject([
      { orderId: 'R', doubted: [{ lineId: 'L', sku: 'A', quantity: 1 }] },
    ]);
    const { stock, topics } = await deployment.report();
    expect(stock.A.reserved).toBe(12);
    expect(topics.notifications).toMatchObject([
      { subject: expect.stringMatching(/order #Q$/), body: expect.not.stringContaining('refund') },
    ]);
  } finally {
    await deployment.close();
  }
});

test('a doubt outlives a restore into other partitions, and goes away when stock covers it', async () => {
  const now = Date.parse(at('23:00'));
  const [first, second] = [await Sandbox.start({ settings: BASE_SETTINGS, now }), new Sandbox({ now })];
  const folder = mkdtempSync(join(tmpdir(), 'stockline-doubt-'));
  const doubted = async () => {
    const { orders } = await second.run(listOrders(second.connection, { only: 'doubted' }));
    return [orders.map(({ orderId }) => orderId).sort(), (await second.run(orderHealth(second.connection))).doubted];
  };
  try {
    for (const events of inDoubt('P', 'Q')) await first.send(...events);
    const [services, file] = [await loadServices(SERVICE_NAMES), join(folder, 'stock.backup')];
    await first.run(backup(first.connection, services, file, 60_000));
    await second.run(restore(second.connection, services, file, 5));
    await second.startAll();
    expect(await doubted()).toEqual([['P', 'Q'], 2]);
    await second.send(move('e', 'A', 2, '04:00'));
    expect(await doubted()).toEqual([[], 0]);
    expect((await second.run(getOrder(second.connection, 'web', 'P'))).lines).toMatchObject([
      { open: 1, outcomes: [{ outcome: 'backordered' }] },
    ]);
  } finally {
    await first.close();
    await second.close();
    rmSync(folder, { recursive: true });
  }
});

test('orders that come before the first count raise a handful of alerts', async () => {
  const lines = Array.from({ length: 30 }, (_, index) => [`S${index}`, 1]);
  const { topics } = await play(['X', 'Y', 'Z'].map((id) => order('placed', id, '02:00', lines)));
  expect(topics.alerts.map(({ orderId }) => orderId)).toEqual(['X', 'X', 'X', 'X', 'X', null]);
});
