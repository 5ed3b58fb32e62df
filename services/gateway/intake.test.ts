import { prepareEvent } from '../../client/topics/send';
import { Intake } from './intake';
import { MAX_BODY_BYTES } from './limits';

test('while the log takes nothing, requests past the limit are refused at once, and webhooks last', async () => {
  let resume;
  const stalled = new Promise((resolve) => {
    resume = resolve;
  });
  const log = { describe: async ([name]) => new Map([[name, { partitions: 1 }]]), append: () => stalled };
  const intake = new Intake({ log });
  const send = (from) =>
    intake.send([prepareEvent({ topic: 'catalog.skus', value: { sku: 'A' } })], MAX_BODY_BYTES, from);
  const waiting = Array.from({ length: 5 }, () => send('api'));
  await expect(send('api')).rejects.toMatchObject({ status: 429 });
  waiting.push(send('webhook'), send('webhook'));
  await expect(send('webhook')).rejects.toMatchObject({ status: 429 });
  resume();
  await Promise.all(waiting);
  await expect(send('api')).resolves.toBeUndefined();
});
