import { describeExplanation } from '../../cli/views/explain';
import { adjustStock, countStock } from '../../client/admin/repairs';
import { reviewSettings } from '../../client/admin/settings-review';
import { explain } from '../../client/queries/explain';
import { parseSettings } from '../../domain/settings';
import { BASE_SETTINGS, count, end, move, order } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const signed = { by: 'ops', reason: 'a recount' };

test('an alias is its warehouse, and a channel has any case, in every input and repair', async () => {
  const shop = await open({ warehouses: { w1: { aliases: ['655'] } } });
  const alias = { warehouse: '655' };
  await shop.send(count('A', 5, '01:00'), count('B', 5, '01:00'), count('A', 1, '01:00', { ...alias, channel: 'WEB' }));
  await shop.send(count('A', 7, '02:00', { ...alias, snapshotId: 's' }), end('s', 1, '02:00', alias));
  await shop.send(move('e', 'A', 2, '03:00', alias));
  await shop.call(adjustStock, { sku: 'A', delta: 1, channel: 'Web', ...alias, ...signed });
  const { stock, deadLetters } = await shop.report();
  expect([stock.A.available, stock.B.onHand, deadLetters]).toEqual([{ web: 11, amazon: 9 }, 0, 0]);
});

test('the catalogue names a channel in any case', async () => {
  const shop = await open();
  await shop.send({ topic: 'catalog.skus', value: { sku: 'A', channels: ['Web'] } }, count('A', 5, '01:00'));
  expect((await shop.report()).stock.A.available).toEqual({ web: 5, amazon: 0 });
});

test('a warehouse that looks like one in the settings is refused, and any other is taken', async () => {
  const shop = await open({ warehouses: { w1: {} } });
  const wrong = { warehouse: 'W-1' };
  await shop.send(count('A', 5, '01:00', wrong), move('e', 'A', 2, '03:00', wrong), end('s', 0, '02:00', wrong));
  await shop.send(count('A', 3, '01:00', { warehouse: 'w2' }));
  await expect(shop.call(countStock, { sku: 'A', quantity: 1, ...wrong, ...signed })).rejects.toThrow(
    'looks like "w1"',
  );
  const { stock, deadLetters } = await shop.report();
  expect([stock.A.onHand, deadLetters]).toEqual([3, 3]);
});

test('pausing or capping a channel republishes it, fills its orders, and is explained', async () => {
  const shop = await open();
  await shop.send(count('A', 20, '01:00'), count('B', 3, '01:00'));
  await shop.configure({ channels: { web: { paused: true }, amazon: { maxQuantity: 4 } } });
  await shop.send(order('placed', 'X', '02:00', [['A', 10]]));
  const { stock, outcomes } = await shop.report();
  expect([stock.A.available, stock.B.available]).toEqual([
    { web: 0, amazon: 4 },
    { web: 0, amazon: 3 },
  ]);
  expect(outcomes).toEqual(['X/A reserved']);
  expect(describeExplanation(await shop.call(explain, 'A')).match(/= Available.*/g)).toEqual([
    expect.stringMatching(/ 0 +the channel is paused; version 2$/),
    expect.stringMatching(/ 4 +the channel's maxQuantity holds it down from 10; version 2$/),
  ]);
  await shop.configure({});
  expect((await shop.report()).stock.A.available).toEqual({ web: 10, amazon: 10 });
});

test('new settings are reviewed for what they take off sale, and for warehouse names that look like mistakes', async () => {
  const shop = await open({ warehouses: { York: {} } });
  const review = (changed) => shop.call(reviewSettings, parseSettings({ ...BASE_SETTINGS, ...changed }));
  const leeds = { warehouse: 'leeds' };
  await shop.send(count('A', 20, '01:00', leeds), count('B', 3, '01:00', leeds), count('A', 2, '01:00'));

  expect(await review({ channels: { web: { warehouses: ['Leeds', 'w1'] }, amazon: { maxQuantity: 9 } } })).toEqual({
    losses: [
      { channel: 'web', offSale: 1, lowered: 2, units: 23 },
      { channel: 'amazon', offSale: 0, lowered: 1, units: 13 },
    ],
    objections: ['the warehouse "Leeds" is new, and looks like "leeds"'],
  });
  expect(await review({ warehouses: { leeds: { aliases: ['Leeds'] }, york: {} } })).toEqual({
    losses: [],
    objections: [],
  });
  expect((await review({ warehouses: { w1: { aliases: ['leeds'] } } })).objections).toEqual([
    expect.stringContaining('"leeds" holds stock, which would be counted again under "w1"'),
  ]);
  await shop.stopServices('ledger');
  expect(await review({ warehouses: { york: {} } })).toEqual({
    losses: 'the ledger service is not running',
    objections: ['the warehouse "york" is new, and looks like "York"'],
  });
});
