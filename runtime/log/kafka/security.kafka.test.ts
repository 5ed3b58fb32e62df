import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import pino from 'pino';
import { eventually } from '../../../test/support/eventually';
import { createTopic, grant, kafkaLog } from '../../../test/support/kafka-log';
import { storedTexts, textRecords } from '../../../test/support/log-contract';
import { LOGIN_LIFETIME_MS, type SecureBroker, startSecureBroker } from '../../../test/support/secure-broker';
import { startTokenServer } from '../../../test/support/token-server';
import { FORMAT_LEVEL } from '../../codec/format-level';
import type { Log } from '../log';
import { kafkaOptionsFrom, openKafkaLog } from '.';
import { BrokerConnection } from './connection';
import { metadataRequest } from './requests';

const PASSWORD = 'correct-horse-battery';
const logs = [];
const logged = [];
let broker: SecureBroker;
let owner: Log;
let tokenServer: Awaited<ReturnType<typeof startTokenServer>>;

function accessWith(env) {
  return kafkaOptionsFrom({
    KAFKA_BOOTSTRAP_SERVERS: broker.bootstrap,
    KAFKA_SECURITY_PROTOCOL: 'SASL_SSL',
    KAFKA_SSL_CA_LOCATION: broker.caFile,
    KAFKA_SASL_USERNAME: 'service',
    KAFKA_SASL_PASSWORD: PASSWORD,
    ...(env.KAFKA_SASL_MECHANISM === 'OAUTHBEARER' && {
      KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: tokenServer.url,
      KAFKA_SASL_OAUTHBEARER_CLIENT_ID: env.KAFKA_SASL_USERNAME || 'service',
      KAFKA_SASL_OAUTHBEARER_CLIENT_SECRET: PASSWORD,
      KAFKA_SASL_OAUTHBEARER_SCOPE: 'kafka',
      KAFKA_SASL_OAUTHBEARER_EXTENSIONS: 'logicalCluster=lkc-1,identityPoolId=pool-1',
    }),
    ...env,
  });
}

function open(env = {}) {
  const logger = pino({ level: 'trace' }, { write: (line) => logged.push(line) });
  return logs[logs.push(openKafkaLog({ ...accessWith(env), prefix: '', logger })) - 1];
}

beforeAll(async () => {
  tokenServer = await startTokenServer(PASSWORD);
  broker = await startSecureBroker({ service: PASSWORD, operator: PASSWORD });
  owner = logs[logs.push(kafkaLog(broker.direct, '')) - 1];
  await grant(broker.direct, [
    ['service', 'TOPIC', 'own.*', ['READ', 'WRITE', 'DELETE']],
    ['service', 'TOPIC', 'input', ['READ']],
    ['service', 'GROUP', 'stockline-service', ['READ']],
    ['service', 'TRANSACTIONAL_ID', 'stockline-service-*', ['WRITE']],
    ['operator', 'TOPIC', 'own.*', ['CREATE', 'DESCRIBE', 'ALTER_CONFIGS']],
  ]);
  await Promise.all([createTopic(owner, 'input'), createTopic(owner, 'private')]);
});
afterAll(async () => {
  await Promise.all(logs.map((log) => log.close()));
  await broker?.close();
  await tokenServer.close();
});

const write = (topic) => [{ topic, partition: 0, records: textRecords('a') }];
const member = (group) => ({ group, topics: ['input'], tasks: 1, address: '', preferred: [], onTasks: async () => {} });

test.each(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'])(
  'with %s over TLS, every kind of call works',
  async (mechanism) => {
    const operator = open({ KAFKA_SASL_MECHANISM: mechanism, KAFKA_SASL_USERNAME: 'operator' });
    await createTopic(operator, `own.${mechanism}`);
    const at = await createTopic(operator, `own.${mechanism}`, 1, { 'retention.ms': '-1' });

    const log = open({ KAFKA_SASL_MECHANISM: mechanism });
    await log.append(write(at.topic));
    await (await log.openWriter('stockline-service-1')).commit(write(at.topic));
    await log.trim([{ ...at, offset: 1 }]);
    expect(await storedTexts(log, at)).toEqual(['a']);
    const membership = log.join(member('stockline-service'));
    const input = { topic: 'input', partition: 0 };
    await eventually(() => membership.commitOffsets([{ ...input, offset: 0, metadata: mechanism }]));
    expect(await log.committedOffsets('stockline-service', [input])).toEqual([{ offset: 0, metadata: mechanism }]);
    expect(await log.members('stockline-service')).toEqual([{ address: '', tasks: [0], formatLevel: FORMAT_LEVEL }]);
    await membership.leave();
  },
);

test('a login that the broker lets expire is renewed on the same connection, with a new token if it has one', async () => {
  tokenServer.lifetimeSeconds = LOGIN_LIFETIME_MS / 1000;
  const connections = ['SCRAM-SHA-256', 'OAUTHBEARER'].map((mechanism) => {
    const access = accessWith({ KAFKA_SASL_MECHANISM: mechanism });
    return new BrokerConnection(access.brokers[0], access);
  });
  try {
    for (const connection of connections) await connection.open();
    for (let waited = 0; waited <= LOGIN_LIFETIME_MS + 1000; waited += await sleep(500, 500)) {
      for (const connection of connections) {
        const { topics } = await connection.run((to) => to.send(metadataRequest(['input'])), 10_000);
        expect(topics).toMatchObject([{ name: 'input', error: 0 }]);
      }
    }
  } finally {
    for (const connection of connections) connection.close(new Error('done'));
  }
});

const OAUTH = { KAFKA_SASL_MECHANISM: 'OAUTHBEARER' };
const NO_LOGIN = { KAFKA_SASL_USERNAME: '', KAFKA_SASL_PASSWORD: '' };
test.each([
  ['a wrong SCRAM password', { KAFKA_SASL_PASSWORD: `${PASSWORD}?` }, 'misconfigured', 'refused the login'],
  [
    'a wrong PLAIN password',
    { KAFKA_SASL_PASSWORD: `${PASSWORD}?`, KAFKA_SASL_MECHANISM: 'PLAIN' },
    'misconfigured',
    'refused the login',
  ],
  [
    'a wrong client secret',
    { ...OAUTH, KAFKA_SASL_OAUTHBEARER_CLIENT_SECRET: `${PASSWORD}?` },
    'misconfigured',
    'invalid_client',
  ],
  [
    'a token that the broker refuses',
    { ...OAUTH, KAFKA_SASL_OAUTHBEARER_SCOPE: 'other' },
    'misconfigured',
    'refused the login',
  ],
  ['an unknown certificate', { KAFKA_SSL_CA_LOCATION: '' }, 'misconfigured', 'KAFKA_SSL_CA_LOCATION'],
  ['no login', { ...NO_LOGIN, KAFKA_SECURITY_PROTOCOL: 'SSL' }, 'unavailable', 'KAFKA_SECURITY_PROTOCOL'],
  [
    'no TLS',
    { KAFKA_SECURITY_PROTOCOL: 'SASL_PLAINTEXT', KAFKA_SSL_CA_LOCATION: '' },
    'unavailable',
    'KAFKA_SECURITY_PROTOCOL',
  ],
])('%s is explained, and the password is never shown', async (_name, env, code, advice) => {
  const error = await open(env)
    .describe(['input'])
    .catch((reason) => reason);
  expect(error).toMatchObject({ code, message: expect.stringContaining(advice) });
  expect(inspect(error, { depth: null }) + logged.join()).not.toContain(PASSWORD);
});

test('a certificate for another name is refused', async () => {
  const log = open({ KAFKA_BOOTSTRAP_SERVERS: broker.bootstrap.replace('127.0.0.1', 'localhost') });
  await expect(log.describe(['input'])).rejects.toThrow(/not trusted: Hostname/);
});

test('a missing ACL is reported with what it is missing on', async () => {
  const log = open();
  const writer = await log.openWriter('stockline-service-2');
  await createTopic(owner, 'own.allowed');
  const attempts = [
    ['input', () => log.append(write('input'))],
    ['input', () => writer.commit([...write('own.allowed'), ...write('input')])],
    ['private', () => log.describe(['private'])],
    ['other-writer', () => log.openWriter('other-writer')],
    ['other-group', () => log.members('other-group')],
  ];
  for (const [name, attempt] of attempts) {
    await expect(attempt()).rejects.toMatchObject({
      code: 'misconfigured',
      message: expect.stringMatching(`${name}.*ACL`),
    });
  }
  const cursor = log.follow({ topic: 'private', partition: 0, offset: 0 }, () => {});
  await eventually(() => expect(() => cursor.take()).toThrow(/private.*ACL/));
  log.join(member('other-group'));
  await eventually(() => expect(logged.join()).toMatch(/GROUP_AUTHORIZATION_FAILED.*other-group/));
});
