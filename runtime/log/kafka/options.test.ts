import { inspect } from 'node:util';
import { kafkaOptionsFrom } from './options';

const from = (env) => kafkaOptionsFrom({ KAFKA_BOOTSTRAP_SERVERS: 'kafka:9092', ...env });
const LOGIN = { KAFKA_SECURITY_PROTOCOL: 'sasl_ssl', KAFKA_SASL_USERNAME: 'ledger', KAFKA_SASL_PASSWORD: 'hunter2' };
const OAUTH = {
  KAFKA_SECURITY_PROTOCOL: 'SASL_SSL',
  KAFKA_SASL_MECHANISM: 'oauthbearer',
  KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: 'https://login.example/token',
  KAFKA_SASL_OAUTHBEARER_CLIENT_ID: 'ledger',
  KAFKA_SASL_OAUTHBEARER_CLIENT_SECRET: 'hunter2',
};

test('brokers are read in the forms that other clients accept', () => {
  expect(from({ KAFKA_BOOTSTRAP_SERVERS: 'a:1, PLAINTEXT://b.example:2,[::1]:3,c,' }).brokers).toEqual([
    { host: 'a', port: 1 },
    { host: 'b.example', port: 2 },
    { host: '::1', port: 3 },
    { host: 'c', port: 9092 },
  ]);
});

test('the options can be printed without showing the password', () => {
  const options = from(LOGIN);
  expect([options.login.mechanism, options.login.password()]).toEqual(['SCRAM-SHA-512', 'hunter2']);
  expect(JSON.stringify(options) + inspect([options, from(OAUTH)], { depth: null })).not.toContain('hunter2');
});

test.each([
  [{ KAFKA_BOOTSTRAP_SERVERS: 'a:1,me:hunter2@b:2' }, 'entry 2 of KAFKA_BOOTSTRAP_SERVERS'],
  [{ KAFKA_BOOTSTRAP_SERVERS: 'a:70000' }, 'entry 1 of KAFKA_BOOTSTRAP_SERVERS'],
  [{ KAFKA_SECURITY_PROTOCOL: 'TLS' }, 'KAFKA_SECURITY_PROTOCOL must be one of'],
  [{ KAFKA_SASL_PASSWORD: 'hunter2' }, 'KAFKA_SASL_PASSWORD is set, but'],
  [
    { ...LOGIN, KAFKA_SECURITY_PROTOCOL: 'SASL_PLAINTEXT', KAFKA_SSL_CA_LOCATION: 'ca' },
    'KAFKA_SSL_CA_LOCATION is set',
  ],
  [{ ...LOGIN, KAFKA_SASL_MECHANISM: 'GSSAPI' }, 'KAFKA_SASL_MECHANISM must be one of'],
  [{ ...LOGIN, KAFKA_SASL_USERNAME: '' }, 'SASL needs'],
  [{ ...LOGIN, KAFKA_SASL_PASSWORD: '', KAFKA_SASL_PASSWORD_FILE: 'hunter2' }, 'KAFKA_SASL_PASSWORD_FILE must be'],
  [{ ...OAUTH, KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: 'http://login.example/hunter2' }, 'must be an https address'],
  [{ ...OAUTH, KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: 'https://me:hunter2@login.example' }, 'no login in it'],
  [{ ...OAUTH, KAFKA_SASL_OAUTHBEARER_CLIENT_ID: '' }, 'OAUTHBEARER needs'],
  [{ ...OAUTH, KAFKA_SASL_OAUTHBEARER_EXTENSIONS: 'hunter2' }, 'pairs of name=value'],
  [{ ...LOGIN, KAFKA_SASL_MECHANISM: 'AWS_MSK_IAM' }, 'needs AWS_REGION'],
  [{ ...LOGIN, KAFKA_SSL_KEY_LOCATION: __filename }, 'must be set together'],
  [{ ...LOGIN, KAFKA_SSL_CA_LOCATION: __filename }, 'PEM'],
])('a wrong setting is named, and no secret is: %#', (env, message) => {
  expect(() => from(env)).toThrow(message);
  expect(() => from(env)).not.toThrow('hunter2');
});
