import { request } from 'node:http';
import { QUERY_PATH } from '../../runtime/http/query-client';
import { groupOf } from '../../runtime/topic';
import { Deployment } from '../support/deployment';
import { count, move } from '../support/scenario';

let deployment: Deployment;
beforeEach(async () => {
  deployment = await Deployment.create({ log: 'embedded' });
});
afterEach(() => deployment.close());

const onHand = async (sku) => JSON.parse((await deployment.cli(['stock', sku, '--json'])).stdout).onHand;

function query({ url }, headers = {}) {
  const body = JSON.stringify({ service: 'ledger', partition: 0, name: 'stock', args: { sku: 'A' } });
  return new Promise((resolve, reject) => {
    const call = request(url + QUERY_PATH, { method: 'POST', headers }, (response) =>
      resolve(response.resume().statusCode),
    );
    call.on('error', reject).end(body);
  });
}

test('on the embedded log, what was sent survives a clean stop and a kill, and counts once', async () => {
  await deployment.send([count('A', 10, '01:00')]);
  const first = await deployment.run();
  expect((await deployment.cli(['status', '--wait'])).code).toBe(0);
  expect(await first.stop()).toBe(0);
  expect(first.logs.at(-1)).toMatchObject({ level: 'info', msg: 'stopped' });

  const second = await deployment.run();
  await deployment.send([move('e1', 'A', -1, '02:00')]);
  await second.stop('SIGKILL');
  await deployment.run();
  await deployment.settle();
  expect(await onHand('A')).toBe(9);
  expect((await deployment.values('availability.web')).map(({ version, available }) => [version, available])).toEqual([
    [1, 10],
    [2, 9],
  ]);
});

test('a command says what to do when nothing is running', async () => {
  await deployment.send([count('A', 10, '01:00')]);
  const [wait, stock, named, unknown] = await Promise.all(
    ['status --wait --timeout 1', 'stock A', 'run ledger', 'run legder'].map((line) => deployment.cli(line.split(' '))),
  );
  expect(wait).toMatchObject({ code: 1, stderr: expect.stringContaining('still waiting for snapshots') });
  expect(stock).toMatchObject({ code: 1, stderr: expect.stringContaining('start it with "stockline run"') });
  expect(named).toMatchObject({ code: 1, stderr: expect.stringContaining('KAFKA_BOOTSTRAP_SERVERS') });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('no service called "legder"') });
});

test('a query needs the address that the group gives, even on loopback, and a second process cannot take the log', async () => {
  const running = await deployment.run();
  const [{ address }] = await deployment.connection.log.members(groupOf('ledger'));
  const tried = [`http://${address}`, running.url, `${running.url}/${'0'.repeat(32)}`];
  expect(await Promise.all(tried.map((url) => query({ url })))).toEqual([200, 401, 401]);
  expect(JSON.stringify(running.logs)).not.toContain(address);
  const second = deployment.spawn();
  expect({ code: await second.exited, stderr: second.stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/^stockline: another process is already running .*\n$/),
  });
});

test('with a peer token, a query needs it; without one, a service stays on loopback', async () => {
  const refused = deployment.spawn([], { STOCKLINE_HTTP: '0.0.0.0:0' });
  expect([await refused.exited, refused.stderr]).toEqual([1, expect.stringContaining('STOCKLINE_PEER_TOKEN')]);
  const running = await deployment.spawn([], { STOCKLINE_PEER_TOKEN: 'shared-secret' }).ready();
  const tried = [{ authorization: 'Bearer shared-secret' }, { authorization: 'Bearer guess' }, {}];
  expect(await Promise.all(tried.map((headers) => query(running, headers)))).toEqual([200, 401, 401]);
  expect(JSON.stringify(running.logs)).not.toContain('shared-secret');
});

test('every command has help that ends with an example', async () => {
  const namesIn = (help) =>
    [...(help.split('Commands:')[1] ?? '').matchAll(/^ {2}([a-z-]+)/gm)].map(([, name]) => name);
  const names = namesIn((await deployment.cli(['--help'])).stdout).filter((name) => name !== 'help');
  expect(names).toEqual(expect.arrayContaining(['demo', 'run', 'apply', 'send', 'stock', 'verify', 'dead-letters']));
  for (const name of names) expect((await deployment.cli([name, '--help'])).stdout).toMatch(/Example:\n.*stockline /);
});
