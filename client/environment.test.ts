import { readEnvironment } from './environment';

test('with nothing set, or only empty variables, the deployment is local', () => {
  const local = {
    usesKafka: false,
    registryUrl: null,
    registryAuth: null,
    output: 'json',
    prefix: '',
    dataDir: '.stockline',
    configFile: null,
    partitions: null,
    replication: null,
    http: { host: '127.0.0.1', port: 7410 },
    peerToken: null,
  };
  expect(readEnvironment({})).toEqual(local);
  expect(readEnvironment({ KAFKA_BOOTSTRAP_SERVERS: '', SCHEMA_REGISTRY_URL: '', STOCKLINE_PARTITIONS: '' })).toEqual(
    local,
  );
});

test('a registry makes the output Avro, unless told otherwise', () => {
  const variables = { SCHEMA_REGISTRY_URL: 'https://registry.example/apis', STOCKLINE_HTTP: '[::1]:0' };
  expect(readEnvironment(variables)).toMatchObject({ output: 'avro', http: { host: '::1', port: 0 } });
  expect(readEnvironment({ ...variables, STOCKLINE_OUTPUT: 'JSON' }).output).toBe('json');
});

test.each([
  ['SCHEMA_REGISTRY_URL', 'registry.example:8081'],
  ['SCHEMA_REGISTRY_URL', 'https://ann:secret@registry.example'],
  ['SCHEMA_REGISTRY_PASSWORD', 'secret'],
  ['STOCKLINE_OUTPUT', 'xml'],
  ['STOCKLINE_OUTPUT', 'avro'],
  ['STOCKLINE_PREFIX', 'a/b'],
  ['STOCKLINE_PARTITIONS', '0'],
  ['STOCKLINE_PARTITIONS', '1e2'],
  ['STOCKLINE_REPLICATION', 'three'],
  ['STOCKLINE_HTTP', '7410'],
  ['STOCKLINE_HTTP', 'localhost:70000'],
])('%s=%s is refused by name, and no password is shown', (name, value) => {
  expect(() => readEnvironment({ [name]: value })).toThrow(name);
  expect(() => readEnvironment({ [name]: value })).not.toThrow('secret');
});
