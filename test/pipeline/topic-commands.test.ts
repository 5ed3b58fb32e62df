import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { BIN, Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';

let deployment: Deployment;

beforeAll(async () => {
  deployment = await Deployment.create({ log: 'embedded', partitions: 1 });
  await deployment.run();
});
afterAll(() => deployment.close());

const count = (sku, more) => {
  const value = { sku, warehouse: 'leeds', quantity: 9, countedAt: new Date().toISOString(), ...more };
  return { topic: 'stock.snapshots', value };
};

async function json(args, input?) {
  const { code, stdout, stderr } = await deployment.cli([...args, '--json'], input);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

test('stock for an unknown channel is dead-lettered, and is booked by a retry once the channel is applied', async () => {
  expect(await json(['send', '-'], JSON.stringify(count('MUG', { channel: 'ebay' })))).toEqual({ sent: 1, invalid: 0 });
  await deployment.settle();
  expect(await json(['dead-letters', 'list'])).toMatchObject([
    { id: 0, topic: 'stock.snapshots', key: 'MUG/leeds/ebay', cause: expect.stringContaining('ebay') },
  ]);

  deployment.file('stockline.yaml', 'channels: { web: , ebay: }\nbuffer: { minUnits: 2 }');
  expect((await json(['apply'])).changes).toContain('Create the topic availability.ebay with 1 partition.');
  expect(await json(['dead-letters', 'retry', '0'])).toEqual({ retried: 1, skipped: 0 });
  await deployment.settle();
  expect(await json(['tail', 'availability.ebay', '-n', '1'])).toMatchObject({ key: 'MUG', value: { available: 7 } });
  expect(await json(['dead-letters', 'list'])).toEqual([]);
});

test('a long key is cut in the table of dead letters, and is whole in JSON', async () => {
  const sku = 'K'.repeat(200);
  await json(['send', '-'], JSON.stringify(count(sku, { channel: 'etsy' })));
  await deployment.settle();
  expect((await deployment.cli(['dead-letters', 'list'])).stdout).toMatch(/ K{80}… /);
  expect(await json(['dead-letters', 'list'])).toMatchObject([{ key: `${sku}/leeds/etsy` }]);
});

test('tail --follow shows what another process writes, and ends cleanly at Ctrl-C', async () => {
  await deployment.send([count('FIRST')]);
  const tail = spawn(process.execPath, [BIN, 'tail', 'stock.snapshots', '-f', '-n', '1'], {
    env: deployment.variables,
  });
  const lines = [];
  createInterface(tail.stdout).on('line', (line) => lines.push(line));
  try {
    await eventually(() => expect(lines).toHaveLength(2));
    await deployment.send([count('two words')]);
    await eventually(() => expect(lines).toHaveLength(3));
  } finally {
    tail.kill('SIGINT');
  }
  expect(await once(tail, 'close')).toEqual([0, null]);
  expect(lines).toEqual(['LOGGED', 'sku=FIRST ', 'sku="two words" '].map((text) => expect.stringContaining(text)));
});

test('wrong usage exits with 2, and a bad file with 1', async () => {
  const codes = [
    ['tail', 'nothing'],
    ['dead-letters', 'discard'],
    ['send', '-'],
  ].map((args) => deployment.cli(args, '{'));
  expect((await Promise.all(codes)).map(({ code }) => code)).toEqual([2, 2, 1]);
});
