import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { startMarketplace } from '../support/marketplace';
import { expectChannelToConverge } from './trial';

test("through throttling, failures, refusals and a handover, the webhooks end at the ledger's availability", async () => {
  const marketplace = await startMarketplace();
  const deployment = await Deployment.create({ log: 'kafka', partitions: 2 });
  const webhook = {
    STOCKLINE_WEBHOOK_URL_WEB: `${marketplace.url}/webhook`,
    STOCKLINE_WEBHOOK_SECRET: marketplace.secret,
    STOCKLINE_WEBHOOK_BATCH_SIZE: '10',
    STOCKLINE_WEBHOOK_REQUESTS_PER_SECOND: '50',
    STOCKLINE_WEBHOOK_DAILY_BUDGET: '250',
  };
  try {
    const [active] = await Promise.all([deployment.spawn(['connector'], webhook).ready(), deployment.run()]);
    await deployment.spawn(['connector'], webhook).ready();
    await expectChannelToConverge(deployment, marketplace, async () => {
      await eventually(() => expect(marketplace.listings.size).toBeGreaterThan(10));
      expect(await active.stop()).toBe(0);
    });
  } finally {
    await deployment.close();
    await marketplace.close();
  }
});
