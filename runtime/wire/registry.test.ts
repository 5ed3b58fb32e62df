import { startFakeRegistry } from '../../test/support/fake-registry';
import { framed, outcomeOf, recordOf, topicOf } from '../../test/support/wire';
import { integer, record } from '../codec/shape';
import { openWire } from '.';

const topic = topicOf(record('Thing', { units: integer }));
const schema = { type: 'record', name: 'Theirs', fields: [{ name: 'units', type: 'int' }] };
let registry: Awaited<ReturnType<typeof startFakeRegistry>>;

beforeEach(async () => {
  registry = await startFakeRegistry();
});
afterEach(() => registry.close());

const open = (options = {}) => openWire({ registryUrl: registry.url, output: 'avro', prefix: '', ...options });
const seven = (id) => recordOf(framed(id, [14]));

async function read(wire, ...records) {
  const decoder = wire.decoder(topic);
  await decoder.prepare(records);
  return records.map((each) => outcomeOf(() => decoder.decode(each)));
}

test('a schema is fetched once, with the login, however many decoders and records name it', async () => {
  const wire = open({ auth: { username: 'ann', password: 'secret' } });
  const record = seven(registry.add(schema));
  const results = await Promise.all([read(wire, record, recordOf('\ufeff{"units": 8}'), record), read(wire, record)]);
  expect(results).toEqual([[{ units: 7 }, { units: 8 }, { units: 7 }], [{ units: 7 }]]);
  expect(registry.requests).toEqual([
    { path: '/registry/schemas/ids/1', authorization: `Basic ${btoa('ann:secret')}` },
  ]);
});

test("an id that is unknown, or names no usable Avro schema, is the record's fault", async () => {
  const ids = [99, -1, registry.add({ type: 'nonsense' }), registry.add({ type: 'object' }, { schemaType: 'JSON' })];
  expect(await read(open(), ...ids.map(seven))).toEqual([
    'the registry has no schema with the id 99',
    '-1 is not a schema id',
    expect.stringContaining('schema 1 in the registry cannot be used'),
    'schema 2 in the registry is not Avro',
  ]);
});

test('a schema may refer to another, and may have a default that avsc would refuse', async () => {
  const version = registry.add({
    type: 'record',
    name: 'Place',
    fields: [{ name: 'bin', type: 'int', default: 'none' }],
  });
  const fields = [
    { name: 'units', type: ['int', 'null'], default: null },
    { name: 'at', type: 'Place' },
  ];
  const id = registry.add({ ...schema, fields }, { references: [{ name: 'Place', subject: 'place', version }] });
  expect(await read(open(), recordOf(framed(id, [0, 14, 2])))).toEqual([{ units: 7 }]);
});

test('with no registry, an Avro record is refused with what to set', async () => {
  const wire = open({ registryUrl: null, output: 'json' });
  expect(await read(wire, seven(1))).toEqual([expect.stringContaining('SCHEMA_REGISTRY_URL is not set')]);
});

const JSON_TYPE = { 'content-type': 'application/json' };

test.each([
  ['a 503', (response) => response.writeHead(503).end()],
  ['a reset', (response) => response.destroy()],
  ['silence', () => {}],
  ['a body cut short', (response) => response.writeHead(200, { 'content-length': 100 }).write('{"sch')],
  ["a proxy's 404", (response) => response.writeHead(404, JSON_TYPE).end('{"message": "no route matched"}')],
  ["a proxy's page", (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in</h1>')],
])('%s is an outage, after which the record is read', async (_, trouble) => {
  const record = seven(registry.add(schema));
  const wire = open({ deadlineMs: 1000 });
  registry.trouble = trouble;
  await Promise.all([
    expect(read(wire, record)).rejects.toMatchObject({ code: 'unavailable' }),
    expect(wire.encoder(topic)).rejects.toMatchObject({ code: 'unavailable' }),
  ]);
  registry.trouble = null;
  expect(await read(wire, record)).toEqual([{ units: 7 }]);
});

test('a refused login is a matter for the operator', async () => {
  registry.trouble = (response) => response.writeHead(401).end();
  await expect(read(open(), seven(1))).rejects.toMatchObject({
    code: 'misconfigured',
    message: expect.stringContaining('SCHEMA_REGISTRY_USER'),
  });
});
