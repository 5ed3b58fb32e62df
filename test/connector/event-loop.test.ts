import { sendValues } from '../../client/topics/send';
import { startConnector } from '../../index';
import { availability } from '../../schemas/topics/outbound';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';

test('a push that returns at once does not keep the process from its heartbeats', async () => {
  const deployment = await Deployment.create({ log: 'embedded' });
  const change = { channel: 'web', delta: 1, available: 1, version: 1, causedAt: Date.now() };
  const changes = Array.from({ length: 30 }, (_, n) => ({ ...change, sku: `S${n}` }));
  await sendValues(deployment.connection, availability('web'), changes);
  let turned = true;
  const turns = [];
  const push = async () => {
    turns.push(turned);
    turned = false;
    setImmediate(() => {
      turned = true;
    });
  };
  const options = { channel: 'web', batchSize: 1, requestsPerSecond: 10_000, push };
  const connector = await startConnector(options, { variables: deployment.variables });
  try {
    await eventually(() => expect(turns).toHaveLength(30));
    expect(turns).not.toContain(false);
  } finally {
    await connector.stop();
    await deployment.close();
  }
});
