import assert from 'node:assert';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { sendValues } from '../../../client/topics/send';
import { availability } from '../../../schemas/topics/outbound';
import { MAX_BODY_BYTES, MAX_STREAMS } from '../../../services/gateway/limits';
import { Api, ago, count, eventsOf, SHOP_SECRET, TOKENS } from '../../gateway/rig';
import { head, SlowClient, unfinishedUpload } from '../../gateway/slow-clients';
import { Deployment, type DeploymentOptions } from '../../support/deployment';
import { eventually } from '../../support/eventually';
import { type Figure, secondsOf } from '../harness/figures';
import { MemoryCap } from '../harness/memory-cap';
import { note, type Suite } from '../harness/suite';
import { peakMb, untilQuiet } from '../harness/usage';

const CAP_MB = 512;
const CHANGES = 200_000;
const DEAD_LETTERS = 100;
const [READER, WRITER] = Object.values(TOKENS).map((token) => ({ authorization: `Bearer ${token}` }));
const BODY = Buffer.alloc(MAX_BODY_BYTES, ' ');
const FROM_START = '/v1/availability?channel=web&from=start';

/** Each flood is added to those before it. */
const FLOODS: [name: string, clients: number, open: (url: string) => SlowClient][] = [
  ['connections that never finish their headers', 1500, (url) => new SlowClient(url, `GET /${'x'.repeat(16_000)}`)],
  ['unfinished, unsigned uploads', 300, (url) => unfinishedUpload(url, '/v1/webhooks/shopify/web', BODY)],
  ['unfinished uploads with a token', 100, (url) => unfinishedUpload(url, '/v1/events', BODY, WRITER)],
  ['streams that are never read', MAX_STREAMS, (url) => new SlowClient(url, head(`GET ${FROM_START}`, READER))],
  ['unread lists of dead letters', 20, (url) => new SlowClient(url, head('GET /v1/dead-letters?limit=200', READER))],
];

async function fill(deployment: Deployment): Promise<void> {
  const change = { channel: 'web', delta: 1, available: 1, version: 1, causedAt: Date.now() };
  const changes = Array.from({ length: CHANGES }, (_, index) => ({ ...change, sku: `SKU-${index}` }));
  await sendValues(deployment.connection, availability('web'), changes);
  await deployment.send(Array.from({ length: DEAD_LETTERS }, (_, index) => count(`${index}`, '"'.repeat(400_000))));
  const running = await deployment.run();
  await deployment.settle();
  await running.stop();
}

/** Calls again and again until it is stopped, and then gives the slowest time. Any other status fails it. */
function keepCalling(call: () => Promise<{ status: number }>, status: number): () => Promise<number> {
  let stopped = false;
  const slowest = (async () => {
    let seconds = 0;
    while (!stopped) {
      seconds = Math.max(seconds, await secondsOf(async () => assert.equal((await call()).status, status)));
      await sleep(250);
    }
    return seconds;
  })();
  slowest.catch(() => {});
  return () => {
    stopped = true;
    return slowest;
  };
}

async function readWholeStream(url: string): Promise<void> {
  const response = await eventually(async () => {
    const answer = await fetch(url + FROM_START, { headers: READER });
    assert.equal(answer.status, 200);
    return answer;
  });
  const skus = new Set();
  for await (const { data } of eventsOf(response)) if (data && skus.add(data.sku).size === CHANGES) return;
  throw new Error(`the stream ended after ${skus.size} SKUs`);
}

async function flood(column: string, log: DeploymentOptions['log'], services: string[]): Promise<Figure[]> {
  const variables = { ...TOKENS, STOCKLINE_SHOPIFY_SECRET_WEB: SHOP_SECRET };
  const cap = new MemoryCap(CAP_MB);
  const deployment = await Deployment.create({ log, partitions: 12, variables });
  const clients: SlowClient[] = [];
  try {
    await fill(deployment);
    const running = cap.inside(() => deployment.spawn(services));
    const pids = [running.child.pid];
    const { url } = await running.ready();
    const api = new Api(url);
    const order = { id: 1, created_at: ago(1), line_items: [{ id: 1, sku: 'SKU-1', quantity: 1 }] };
    const honest = [
      keepCalling(() => api.get('/healthz'), 200),
      keepCalling(() => api.shopify('orders/create', order), 200),
      keepCalling(() => api.get('/v1/alerts', {}, READER), 200),
    ];
    const before = peakMb(pids);
    for (const [name, number, open] of FLOODS) {
      const added = [];
      // The honest calls come from this process too, and need their turns.
      while (added.push(open(url)) < number) await setImmediate();
      clients.push(...added);
      await Promise.all(added.map((client) => client.sent()));
      await untilQuiet(pids, 30_000);
      assert.equal(running.child.signalCode ?? running.child.exitCode, null, `${number} ${name} ended the process`);
      note(`${number} ${name}`, { peakMb: peakMb(pids), cgroupPeakMb: cap.peakMb });
    }
    const stream = await secondsOf(() => readWholeStream(url));
    const [health, webhook, read] = await Promise.all(honest.map((stop) => stop()));
    return [
      { label: 'Resident memory before, MB', value: before },
      { label: 'Highest resident memory, MB', value: peakMb(pids) },
      { label: 'Slowest `/healthz`, s', value: health },
      { label: 'Slowest webhook, s', value: webhook },
      { label: 'Slowest read, s', value: read },
      { label: `Reading a stream of ${CHANGES} changes, s`, value: stream },
    ].map((figure) => ({ ...figure, column, unit: '' }));
  } finally {
    for (const { socket } of clients) socket.destroy();
    await deployment.close();
    cap.remove();
  }
}

/** It fails if the process is killed, or if any honest call is refused. */
export const slowClients: Suite = {
  name: 'slow-clients',
  title: `The gateway among slow clients, under a cap of ${CAP_MB} MB`,
  run: async () => [
    ...(await flood('The gateway alone, on Kafka', 'kafka', ['gateway'])),
    ...(await flood('Every service, on the embedded log', 'embedded', [])),
  ],
};
