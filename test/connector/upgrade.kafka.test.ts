import { sendValues } from '../../client/topics/send';
import { availability, orderOutcomes } from '../../schemas/topics/outbound';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { newSecret, serve } from '../support/marketplace';
import { releasedCommand } from '../support/released';
import { BASE_SETTINGS } from '../support/scenario';

test("the last release's connector and this one's hand over both ways, with no stale push and no second refund", async () => {
  const pushed: number[] = [];
  const refunded: string[] = [];
  const ids = new Map<string, Set<string>>();
  let failing = '';
  const shop = await serve(async ({ headers }, body) => {
    const { figures, orderId } = JSON.parse(body).data;
    if (figures) pushed.push(figures[0].available);
    else ids.set(orderId, (ids.get(orderId) ?? new Set()).add(headers['webhook-id']));
    if (orderId === failing) return [500];
    if (orderId) refunded.push(orderId);
    return [200];
  });
  const released = releasedCommand();
  const variables = { SCHEMA_REGISTRY_URL: '', STOCKLINE_PARTITIONS: '2' };
  const deployment = await Deployment.create({ log: 'kafka', settings: null, variables });
  const webhook = { STOCKLINE_WEBHOOK_URL_WEB: shop.url, STOCKLINE_WEBHOOK_SECRET: newSecret() };

  /** Takes A one unit lower, and rejects one order that the shop takes and one that it fails for now. */
  async function trade(version: number) {
    failing = `owed-${version}`;
    const line = { channel: 'web', lineId: '1', sku: 'A', quantity: 1, outcome: 'rejected' };
    const change = { sku: 'A', channel: 'web', delta: -1, available: 10 - version, version, causedAt: Date.now() };
    await sendValues(deployment.connection, availability('web'), [change]);
    for (const orderId of [`taken-${version}`, failing]) {
      await sendValues(deployment.connection, orderOutcomes, [
        { ...line, orderId, exact: null, from: null, moved: null, promisedAt: null },
      ]);
    }
    await eventually(() =>
      expect([pushed.at(-1), refunded.length, ids.size]).toEqual([10 - version, 2 * version - 1, 2 * version]),
    );
  }

  try {
    deployment.file('stockline.yaml', JSON.stringify({ channels: { web: BASE_SETTINGS.channels.web } }));
    expect(await deployment.cli(['apply'], '', released)).toMatchObject({ code: 0 });
    let leader = await deployment.spawn(['connector'], webhook, released).ready();
    expect((await deployment.cli(['apply'])).stdout).toContain('Keep the format level');
    await trade(1);
    for (const [index, command] of [undefined, released].entries()) {
      const standby = await deployment.spawn(['connector'], webhook, command).ready();
      expect(await leader.stop()).toBe(0);
      leader = standby;
      await trade(index + 2);
    }
    expect([pushed, refunded.sort()]).toEqual([
      [9, 8, 7],
      ['owed-1', 'owed-2', 'taken-1', 'taken-2', 'taken-3'],
    ]);
    expect([...ids.values()].map(({ size }) => size)).toEqual([1, 1, 1, 1, 1, 1]);
  } finally {
    await deployment.close();
    await shop.close();
  }
}, 120_000);
