import { request } from 'node:http';
import { MAX_FILE_BYTES } from '../../services/gateway/limits';
import { ago, count, startGateway } from './rig';

const SIGNED = { by: 'stock desk', reason: 'the Monday count' };
const FILE = 'sku,warehouse,quantity\nA,w1,7\nB,w1,many\nC,w1,2\n';
const BYTES = { 'content-type': 'application/octet-stream' };

let api;
let deployment;
let send;

beforeAll(async () => {
  ({ api, deployment, send } = await startGateway({ partitions: 1 }));
  await send(count('A', 10), count('B', 4));
});
afterAll(() => deployment?.close());

const upload = (path, file, query, headers = BYTES) => api.post(`${path}?${new URLSearchParams(query)}`, file, headers);
const onHand = async (sku) => (await api.get('/v1/stock', { sku })).body.onHand;
const lastAction = async () => (await api.get('/v1/actions', { limit: 1 })).body.actions[0];

test('a preview books nothing, and the file is then sent under the id that the command would give it', async () => {
  const query = { countedAt: ago(5), name: 'monday.csv' };
  const { body: preview } = await upload('/v1/imports/preview', FILE, query);
  expect(preview).toMatchObject({
    rows: 2,
    units: 9,
    firstSkipped: [{ line: 3, reason: expect.stringContaining('many') }],
    changes: ['1 position up, by 2 units', '1 position down, by 3 units', '1 position new to the book'],
    objections: [],
  });
  await deployment.settle();
  expect(await onHand('A')).toBe(10);

  expect((await upload('/v1/imports', FILE, { ...query, ...SIGNED })).body).toEqual(preview);
  await deployment.settle();
  expect([await onHand('A'), await onHand('B'), await onHand('C')]).toEqual([7, 4, 2]);
  expect(await lastAction()).toMatchObject({ action: 'import', subject: preview.id, detail: 'monday.csv', ...SIGNED });
  const again = await deployment.cli([
    'import',
    deployment.file('m.csv', FILE),
    '--counted-at',
    query.countedAt,
    '--json',
  ]);
  expect(JSON.parse(again.stdout).id).toBe(preview.id);
});

test.each([
  ['an objection', 'sku,quantity\nA,1\n', {}, 422, 'nothing was sent: it would open the warehouse "main"'],
  ['no column of units', 'sku,colour\nA,red\n', { name: 'x.csv' }, 422, 'cannot import x.csv: '],
  ['no reason', FILE, { reason: ' ' }, 400, 'reason'],
  ['an unknown encoding', FILE, { encoding: 'ebcdic' }, 400, 'encoding: must be an encoding'],
])('a file with %s is refused, and leaves no record', async (_, file, query, status, message) => {
  const before = await lastAction();
  const answer = await upload('/v1/imports', file, { countedAt: ago(1), ...SIGNED, ...query });
  expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(message)]);
  expect(await lastAction()).toEqual(before);
});

test('a file must come as bytes, which a form on another site cannot send', async () => {
  const answer = await upload('/v1/imports/preview', FILE, { countedAt: ago(1) }, { 'content-type': 'text/plain' });
  expect(answer.status).toBe(415);
});

test('a file that does not say its length is refused once it is too long', async () => {
  const status = await new Promise((resolve, reject) => {
    const options = { method: 'POST', path: `/v1/imports/preview?countedAt=${ago(1)}`, headers: BYTES, agent: false };
    const call = request(api.url, options, (response) => resolve(response.resume().statusCode)).on('error', reject);
    call.write(Buffer.alloc(MAX_FILE_BYTES + 1, 'a'));
  });
  expect(status).toBe(413);
});

test('the command maps a code and edits a kit, and refuses a SKU that nothing knows', async () => {
  const skus = (...args) => deployment.cli(['skus', ...args, '--by', SIGNED.by, '--reason', SIGNED.reason]);
  expect((await skus('map', 'AMZ-1', 'A')).stdout).toBe('AMZ-1 is now another name for A.\n');
  expect((await skus('kit', 'SET', 'A:1; B:2')).code).toBe(0);
  expect(await lastAction()).toMatchObject({ action: 'edit_catalog', subject: 'SET', ...SIGNED });
  const refused = await api.post('/v1/catalog/map', { sku: 'B', sameAs: 'a', ...SIGNED });
  expect([refused.status, refused.body.error.message]).toEqual([404, expect.stringContaining('there is no SKU "a"')]);
  await deployment.settle();
  const { body } = await api.get('/v1/stock', { sku: 'SET' });
  expect([body.available.web, await onHand('B')]).toEqual([2, 4]);
});
