import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import pino from 'pino';
import { apply } from '../../client/admin/apply';
import { waitUntilCaughtUp } from '../../client/admin/status';
import { connect } from '../../client/connect';
import { parseSettings } from '../../domain/settings';
import { logTime } from '../../runtime/time/log-time';
import { allTopics } from '../../schemas/topics';
import { loadServices, SERVICE_NAMES, startHost } from '../../services/hosting';
import { Api } from '../gateway/rig';
import { eventually } from '../support/eventually';
import { type Grant, grant } from '../support/kafka-log';
import { auction, BASE_SETTINGS, count, delivery, end, move, order, send } from '../support/scenario';
import { startSecureBroker } from '../support/secure-broker';

const PREFIX = 'shop.';
const PASSWORD = 'for-this-test';

const page = readFileSync(join(__dirname, '../../docs/security.md'), 'utf8');
const rows = page
  .slice(page.search(/\| Service +\| Owns /))
  .split('\n\n')[0]
  .split('\n')
  .slice(2)
  .map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.match(/[^` ]+/g) ?? []),
  )
  .map(([[service], owns, reads, writes]) => ({ service, owns, reads, writes }));

function documentedGrants(): Grant[] {
  const topics = (user, names, operations): Grant[] => names.map((name) => [user, 'TOPIC', name, operations]);
  const common = (user): Grant[] => [
    ...topics(user, ['*'], ['DESCRIBE']),
    ...topics(user, ['settings'], ['READ']),
    [user, 'GROUP', 'stockline-*', ['DESCRIBE']],
  ];
  const ofService = ({ service, owns, reads, writes }): Grant[] => [
    ...common(service),
    [service, 'GROUP', `stockline-${service}*`, ['READ']],
    [service, 'TRANSACTIONAL_ID', `stockline-${service}-*`, owns.length > 0 ? ['WRITE'] : []],
    ...topics(service, owns, ['READ', 'WRITE', 'DELETE']),
    ...topics(service, reads, ['READ']),
    ...topics(service, ['dead-letters', ...writes], ['WRITE']),
    ...topics(service, ['offsets', 'clock'], ['READ', 'WRITE']),
  ];
  const ofApply = [
    ...common('apply'),
    ...topics('apply', ['*'], ['CREATE', 'ALTER_CONFIGS']),
    ...topics('apply', ['settings', 'ledger.live'], ['WRITE']),
  ];
  return [...rows.flatMap(ofService), ...ofApply].map(([user, resource, name, operations]) => [
    user,
    resource,
    PREFIX + name,
    operations,
  ]);
}

const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

test('the page has a row for every service', () => {
  expect(rows.map(({ service }) => service).sort()).toEqual([...SERVICE_NAMES].sort());
});

test('each service works under its own login, with only the ACLs on the page', async () => {
  const users = ['apply', ...rows.map(({ service }) => service)];
  const broker = await startSecureBroker(Object.fromEntries(users.map((user) => [user, PASSWORD])));
  cleanUps.push(() => broker.close());
  await grant(broker.direct, documentedGrants());
  const complaints = [];
  const open = async (variables) => {
    const logger = pino({ level: 'warn' }, { write: (line) => complaints.push(line) });
    const connection = await connect({ STOCKLINE_PREFIX: PREFIX, ...variables }, logger);
    cleanUps.push(() => connection.close());
    return connection;
  };
  const logIn = (user) =>
    open({
      KAFKA_BOOTSTRAP_SERVERS: broker.bootstrap,
      KAFKA_SECURITY_PROTOCOL: 'SASL_SSL',
      KAFKA_SSL_CA_LOCATION: broker.caFile,
      KAFKA_SASL_MECHANISM: 'PLAIN',
      KAFKA_SASL_USERNAME: user,
      KAFKA_SASL_PASSWORD: PASSWORD,
    });
  const operator = await logIn('apply');
  await eventually(() => apply(operator, parseSettings({ ...BASE_SETTINGS, publishEntries: true }), { partitions: 1 }));

  const marketplace = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(marketplace.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => marketplace.close().closeAllConnections());
  const variables = {
    STOCKLINE_WEBHOOK_URL: `http://127.0.0.1:${(marketplace.address() as AddressInfo).port}`,
    STOCKLINE_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32).toString('base64')}`,
  };
  const gateway = createServer();
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => gateway.close().closeAllConnections());
  const api = new Api(`http://127.0.0.1:${(gateway.address() as AddressInfo).port}`);
  const onFailure = (error) => complaints.push(String(error));
  for (const service of await loadServices(SERVICE_NAMES)) {
    const connection = await logIn(service.name);
    // A process asks the brokers' time as it starts.
    await logTime(connection);
    const host = await startHost({ connection, services: [service], variables, address: '', dataDir: null, onFailure });
    cleanUps.push(() => host.stop());
    if (service.name === 'gateway') gateway.on('request', host.services[0].running.api.serve);
  }

  const outsider = await open({ KAFKA_BOOTSTRAP_SERVERS: broker.direct });
  const time = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
  const lot = { lotId: 'L', seller: 's', assets: [{ sku: 'A', quantity: 1 }], currency: 'EUR', startPrice: 10 };
  const rounds = [
    [delivery('expected', 'PO', time(-10), [['A', 1]])],
    [send('catalog.skus', { sku: 'A' }), count('A', 5, time(-9), { snapshotId: 's' }), count('B', 1, time(-9))],
    [end('s', 1, time(-9)), move('m', 'C', 1, time(-8)), order('placed', 'o', time(-7), [['A', 99]])],
    [auction('listed', time(-6), { ...lot, endsAt: time(60) }), order('placed', 'u', time(-6), [['unknown', 1]])],
    [
      auction('preferences', time(-5), { party: 's', email: 's@example.com', realtime: true, digest: true }),
      auction('deposit', time(-5), { eventId: 'd', bidder: 'b', amount: 100, currency: 'EUR' }),
      auction('bid', time(-4), { eventId: 'b', lotId: 'L', bidder: 'b', amount: 20 }),
      auction('close', time(61), { lotId: 'L' }),
    ],
  ];
  for (const events of rounds) {
    expect(await api.post('/v1/events', events)).toMatchObject({ status: 202 });
    await waitUntilCaughtUp(outsider, 30_000).catch((error) => {
      throw new Error([error.message, ...complaints].join('\n'));
    });
  }

  const topics = allTopics(['web']).map(({ name }) => ({ topic: name, partition: 0 }));
  await eventually(async () => {
    const bounds = await outsider.log.bounds(topics);
    expect(topics.filter((_, index) => bounds[index].end === 0).map(({ topic }) => topic)).toEqual([
      'dead-letters',
      'dead-letters.closed',
      'actions',
      // A service owns these as it does its journal, and writes them only when it compacts.
      'ledger.closed',
      'orders.closed',
    ]);
  });
  for (const path of ['/v1/status', '/v1/alerts', '/v1/dead-letters']) expect((await api.get(path)).status).toBe(200);
  expect(complaints.filter((line) => /ACL|AUTHORIZATION/.test(line))).toEqual([]);
});
