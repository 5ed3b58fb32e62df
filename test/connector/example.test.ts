import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { newSecret, serve, startMarketplace } from '../support/marketplace';
import { count } from '../support/scenario';
import { expectChannelToConverge } from './trial';

const EXAMPLE = join(__dirname, '../../examples/shop-connector.ts');

test("the example connector, beside `stockline run` and killed half way, ends at the ledger's availability", async () => {
  const marketplace = await startMarketplace();
  const deployment = await Deployment.create({ log: 'embedded', partitions: 2 });
  const env = { ...deployment.variables, SHOP_URL: marketplace.url };
  const startExample = () => spawn(process.execPath, ['--import', 'tsx', EXAMPLE], { env, stdio: 'ignore' });
  let example = startExample();
  try {
    await deployment.run();
    await expectChannelToConverge(deployment, marketplace, async () => {
      await eventually(() => expect(marketplace.listings.size).toBeGreaterThan(10));
      example.kill('SIGKILL');
      await once(example, 'exit');
      example = startExample();
    });
    example.kill('SIGTERM');
    expect(await once(example, 'exit')).toEqual([0, null]);
  } finally {
    example.kill('SIGKILL');
    await deployment.close();
    await marketplace.close();
  }
});

test('a channel that is added later gets its webhook, and a receiver that has gone gets no more', async () => {
  const channels = [];
  const receiver = await serve((_request, body) => {
    channels.push(JSON.parse(body).data.channel);
    return [channels.at(-1) === 'web' ? 410 : 204];
  });
  const deployment = await Deployment.create({ log: 'embedded', partitions: 1, settings: { channels: { web: {} } } });
  try {
    const webhook = { STOCKLINE_WEBHOOK_URL: receiver.url, STOCKLINE_WEBHOOK_SECRET: newSecret() };
    const running = await deployment.spawn([], webhook).ready();
    await deployment.send([count('A', 5, new Date().toISOString())]);
    await eventually(() => expect(JSON.stringify(running.logs)).toContain('410 Gone'));
    await deployment.apply({ channels: { web: {}, ebay: {} } });
    await eventually(() => expect(channels).toContain('ebay'));
    await deployment.send([count('A', 4, new Date().toISOString())]);
    await eventually(() => expect(channels).toEqual(['web', 'ebay', 'ebay']));
    await running.ready();
    expect(await running.stop()).toBe(0);
  } finally {
    await deployment.close();
    await receiver.close();
  }
});
