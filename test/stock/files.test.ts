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
    '\ufeffsku,warehouse,channel,on_hand,reserved,free,picked,in_doubt,incoming',
    `"''=2","w1","web",-1,0,-1,0,0,0`,
    `"'-3","w1",,0,0,0,0,0,0`,
    '"0077","w1","web",1,0,1,0,0,0',
    `"'=1+1","w1",,-2,0,-2,0,0,0`,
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

test('a mistake stops the command that would make it, and an import is undone with one more', async () => {
  const settings = (warehouse) =>
    deployment.file('next.yaml', `{ timeZone: Asia/Tokyo, channels: { web: { warehouses: [${warehouse}] } } }`);
  const typo = await deployment.cli(['apply', '--config', settings('Leeds')]);
  expect([typo.code, typo.stderr]).toEqual([1, expect.stringContaining('"Leeds" is new, and looks like "leeds"')]);
  expect(await stockline('apply', '--config', settings('leeds'))).toMatch(
    /^Take \d+ units of \d+ SKUs off sale on web/m,
  );
  const inTokyo = async (time) => (await json('stock', 'GONE', '--at', at(time).slice(0, 16))).onHand;
  expect([await inTokyo('09:59'), await inTokyo('10:00')]).toEqual([0, 5]);

  const zeros = ['import', deployment.file('zeros.csv', 'SKU,Qty\nKEPT,0\nBLANK,0\n'), '--warehouse', 'leeds'];
  const stopped = await deployment.cli(zeros);
  expect([stopped.code, stopped.stderr]).toEqual([1, expect.stringContaining('would zero 2 of the 2 stocked')]);
  const { id } = await json(...zeros, '--yes');
  expect(await stockline('snapshots', 'show', id)).toMatch(/^KEPT +7 +0$/m);
  expect(await stockline('snapshots', 'undo', id, '--reason', 'wrong file')).toContain(
    'Took back the count of 2 positions',
  );
  expect((await json('stock', 'KEPT')).onHand).toBe(7);
  expect(await stockline('clear', '--warehouse', 'leeds', '--reason', 'closed')).toContain('Cleared.');
  expect((await json('stock', 'KEPT')).onHand).toBe(0);
});

test('deliveries are imported once, listed, shown and closed', async () => {
  const inTokyo = '{ timeZone: Asia/Tokyo, channels: { web: { warehouses: [leeds] } } }';
  await stockline('apply', '--config', deployment.file('tokyo.yaml', inTokyo));
  const file = deployment.file('orders.csv', 'PO number,SKU,Qty,ETA\nPO-1,SOON,7.5,2200-01-31\n');
  for (const _ of ['once', 'again']) await stockline('deliveries', 'import', file, '--to', 'leeds');
  await deployment.settle();
  expect(await json('deliveries')).toMatchObject([
    { deliveryId: 'PO-1', dueAt: '2200-01-30T15:00:00.000Z', incoming: 7.5 },
  ]);
  expect(await stockline('deliveries', 'show', 'PO-1')).toMatch(/^SOON +7.5 +0 +0 +7.5 +0$/m);
  await stockline('deliveries', 'close', 'PO-1', '--by', 'ann', '--reason', 'discontinued');
  await deployment.settle();
  expect(await stockline('deliveries')).toBe('There are no open deliveries.\n');
});
