import { startFakeRegistry } from '../../test/support/fake-registry';
import { framed, logged, outcomeOf, recordOf, topicOf } from '../../test/support/wire';
import { integer, record } from '../codec/shape';
import { Records } from '../log/record-batch';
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
  const ids = [99, -1, registry.add({ type: 'nonsense' }), registry.add('', { schemaType: 'PROTOBUF' })];
  expect(await read(open(), ...ids.map(seven))).toEqual([
    'the registry has no schema with the id 99',
    '-1 is not a schema id',
    expect.stringContaining('schema 1 cannot be used'),
    'schema 2 in the registry is PROTOBUF, and not Avro or JSON Schema',
  ]);
});

test("an answer that is no schema is the record's fault, if the registry is otherwise well", async () => {
  expect(await read(open(), seven(registry.add(undefined)))).toEqual([
    'the registry has no usable schema with the id 1',
  ]);
});

test('a schema may refer to one that was soft-deleted, and may have a default that avsc would refuse', async () => {
  const version = registry.add({
    type: 'record',
    name: 'Place',
    fields: [{ name: 'bin', type: 'int', default: 'none' }],
  });
  const fields = [
    { name: 'units', type: ['int', 'null'], default: null },
    { name: 'at', type: 'Place' },
  ];
  const referring = (to) =>
    registry.add({ ...schema, fields }, { references: [{ name: 'Place', subject: 'place', version: to }] });
  const records = [version, 99].map((to) => recordOf(framed(referring(to), [0, 14, 2])));
  expect(await read(open(), ...records)).toEqual([
    { units: 7 },
    'the registry has no version 99 of place, to which schema 3 refers',
  ]);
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
  ["a proxy's 403", (response) => response.writeHead(403).end()],
  ["a proxy's page", (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in</h1>')],
])('%s is an outage, after which the record is read', async (_, fault) => {
  const record = seven(registry.add(schema));
  const wire = open({ deadlineMs: 1000 });
  registry.fault = fault;
  await Promise.all([
    expect(read(wire, record)).rejects.toMatchObject({ code: 'unavailable' }),
    expect(wire.encoder(topic)).rejects.toMatchObject({ code: 'unavailable' }),
  ]);
  registry.fault = null;
  expect(await read(wire, record)).toEqual([{ units: 7 }]);
});

test('a refused login is waited out, and names the variables', async () => {
  registry.fault = (response) => response.writeHead(401).end();
  await expect(read(open(), seven(1))).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD'),
  });
});

test('a schema that the login may not read refuses its records alone, until it is allowed', async () => {
  const wire = open({ recheckMs: 0 });
  const records = [seven(registry.add(schema)), seven(registry.add(schema))];
  registry.forbidden = '/ids/1';
  expect(await read(wire, ...records)).toEqual([
    'the registry does not let SCHEMA_REGISTRY_USER read the schema with the id 1',
    { units: 7 },
  ]);
  registry.forbidden = null;
  expect(await read(wire, ...records)).toEqual([{ units: 7 }, { units: 7 }]);
});

describe('a registry that comes back empty', () => {
  const outbound = { ...topic, reader: null };
  const writerOf = (...names) => ({ ...schema, fields: names.map((name) => ({ name, type: 'int' })) });

  async function write(wire, to = outbound) {
    const records = new Records();
    (await wire.encoder(to)).add(records, { units: 7 });
    return logged(records)[0];
  }

  test('stops our output until apply, which then has the new id, and all of it can still be read', async () => {
    const wire = open({ recheckMs: 0 });
    await wire.register([outbound], { dryRun: false });
    const before = await write(wire);
    registry.empty();
    registry.add(writerOf('other'));
    await expect(write(wire)).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('stockline apply'),
    });
    await open().register([outbound], { dryRun: false });
    const after = await write(wire);
    expect([before.value, after.value]).toEqual([framed(1, [14]), framed(2, [14])]);

    const decoder = open().decoder(outbound);
    await decoder.prepare([before, after]);
    expect([decoder.decode(before), decoder.decode(after)]).toEqual([{ units: 7 }, { units: 7 }]);
  });

  test('turns what we send to an inbound topic into JSON', async () => {
    const wire = open({ recheckMs: 0 });
    await wire.register([topic], { dryRun: false });
    expect((await write(wire, topic)).value).toEqual(framed(1, [14]));
    registry.empty();
    expect(String((await write(wire, topic)).value)).toBe('{"units":7}');
  });

  test('leaves old and new producers of one id readable, and refuses a value that could be either', async () => {
    const wire = open({ recheckMs: 0 });
    const of = (id, ...numbers) =>
      recordOf(
        framed(
          id,
          numbers.map((number) => 2 * number),
        ),
      );
    registry.add(writerOf('units'));
    registry.add(writerOf('units', 'bin'));
    expect(await read(wire, of(1, 7), of(2, 7, 3))).toEqual([{ units: 7 }, { units: 7 }]);
    registry.empty();
    expect(await read(wire, of(1, 7))).toEqual([{ units: 7 }]);
    registry.add(writerOf('bin', 'units'));
    registry.add(writerOf('bin', 'units'));
    expect(await read(wire, of(1, 7), of(1, 3, 8), of(2, 3, 8))).toEqual([
      { units: 7 },
      { units: 8 },
      expect.stringContaining('has given the id 2 to another schema'),
    ]);
  });
});

test('known ids stand while the registry is down', async () => {
  const wire = open({ recheckMs: 0 });
  await wire.register([topic], { dryRun: false });
  const encoder = await wire.encoder(topic);
  await read(wire, seven(1));
  registry.fault = (response) => response.writeHead(503).end();
  expect([await wire.encoder(topic), await read(wire, seven(1))]).toEqual([encoder, [{ units: 7 }]]);
});

describe('other framings', () => {
  const guid = '0a1b2c3d-0000-4000-8000-000000000001';
  const byGuid = Buffer.from(`01${guid.replaceAll('-', '')}`, 'hex');

  test('an id or GUID may be in a header, and then the body may start with any byte', async () => {
    const id = registry.add({ ...schema, fields: [...schema.fields, { name: 'note', type: 'string' }] }, { guid });
    const body = Buffer.from('\0\x08abcd');
    const headers = [
      ['__value_schema_id', framed(id, [])],
      ['__value_schema_id', byGuid],
      ['apicurio.value.contentId', Buffer.of(0, 0, 0, 0, 0, 0, 0, id)],
    ];
    const records = headers.map((header) => recordOf(body, [['trace', Buffer.of(1)], header]));
    expect(await read(open(), ...records, recordOf(Buffer.concat([byGuid, body])))).toEqual(
      Array(4).fill({ units: 0 }),
    );
  });

  test("the JSON Schema serializer's records are read, and need no registry if the id is in a header", async () => {
    const id = registry.add({ type: 'object' }, { schemaType: 'JSON', guid });
    const [prefixed, bare] = [
      recordOf(framed(id, Buffer.from('{"units":7}'))),
      recordOf('{"units":8}', [['__value_schema_id', byGuid]]),
    ];
    expect(await read(open(), prefixed, bare)).toEqual([{ units: 7 }, { units: 8 }]);
    expect(await read(open({ registryUrl: null }), bare)).toEqual([{ units: 8 }]);
  });
});
