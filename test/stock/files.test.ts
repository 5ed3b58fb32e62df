import { readFileSync } from 'node:fs';
import { Deployment } from '../support/deployment';
import { at, count } from '../support/scenario';

let deployment: Deployment;
beforeAll(async () => {
  deployment = await Deployment.create({ log: 'embedded' });
  await deployment.run();
});
afterAll(() => deployment.close());

async function stockline(...args: string[]) {
  const { code, stdout, stderr } = await deployment.cli(args);
  if (code !== 0) throw new Error(`stockline ${args[0]} exited with ${code}: ${stderr}`);
  if (args[0] === 'import') await deployment.settle();
  return stdout;
}
const json = async (...args: string[]) => JSON.parse(await stockline(...args, '--json'));

test('a complete file zeroes only what it leaves out, and sending it again changes nothing', async () => {
  await deployment.send(['KEPT', 'BLANK', 'GONE'].map((sku) => count(sku, 5, '01:00', { warehouse: 'leeds' })));
  await deployment.settle();
  const file = deployment.file('leeds.csv', 'SKU,Qty\nKEPT,7\nBLANK,\nTotal,7\n');
  const flags = ['--warehouse', 'leeds', '--complete', '--skipped', 'skipped.csv'];
  expect(await json('import', file, ...flags, '--dry-run')).toEqual({
    rows: 1,
    skus: 1,
    units: 7,
    skipped: 2,
    changes: expect.objectContaining({ raised: 1, omitted: 1 }),
  });
  expect(await stockline('import', file, ...flags)).toContain("the file's modification time");
  expect(readFileSync(`${deployment.folder}/skipped.csv`, 'utf8')).toMatch(/^line,reason\n3,the quantity is blank\n4,/);

  const stock = await json('export');
  expect(stock.map(({ sku, onHand }) => `${sku} ${onHand}`)).toEqual(['BLANK 5', 'GONE 0', 'KEPT 7']);
  await stockline('import', file, ...flags);
  expect(await json('export')).toEqual(stock);
  expect((await json('history', 'GONE', '--oldest-first')).map(({ onHand }) => onHand)).toEqual([5, 0]);
  expect(await json('stock', 'GONE', '--at', at('02:00'))).toMatchObject({ onHand: 5, reserved: 0 });
});

test('an export starts no formula, and is read back as it was', async () => {
  const skus = ['=1+1', "'=2", '-3', '0077', 'a,"b";c', 'Żółw', '__proto__', 'TOTAL'];
  await deployment.send(skus.map((sku, i) => count(sku, i - 2, '01:00', { channel: i % 2 ? 'web' : undefined })));
  await deployment.settle();
  const csv = await stockline('export', '--csv');
  expect(csv.split('\n').slice(0, 5)).toEqual([
    '\ufeffsku,warehouse,channel,on_hand,reserved,free',
    `"''=2","w1","web",-1,0,-1`,
    `"'-3","w1",,0,0,0`,
    '"0077","w1","web",1,0,1',
    `"'=1+1","w1",,-2,0,-2`,
  ]);
  const sent = await json('import', deployment.file('export.csv', csv), '--complete');
  expect([sent.skipped, await stockline('export')]).toEqual([0, csv]);
});

test('wrong usage exits with 2, and a failure with 1', async () => {
  const codes = await Promise.all(
    [
      ['stock', 'A', '--at', 'yesterday'],
      ['import', 'a.csv', '--encoding', 'klingon'],
      ['stock', 'unknown'],
      ['import', 'missing.csv'],
    ].map(async (args) => (await deployment.cli(args)).code),
  );
  expect(codes).toEqual([2, 2, 1, 1]);
});
