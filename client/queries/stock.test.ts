import { describeExplanation } from '../../cli/views/explain';
import { Sandbox } from '../../sandbox/sandbox';
import { at, BASE_SETTINGS, count, move, order, send } from '../../test/support/scenario';
import { explain } from './explain';
import { allStock, stockPage, stockThen } from './stock';

let sandbox: Sandbox;
beforeEach(async () => {
  sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('12:00')) });
});
afterEach(() => sandbox.close());

test('a movement that is reported late counts from when it happened, and from when it was booked', async () => {
  await sandbox.send(count('A', 10, '08:00'));
  await sandbox.send(count('A', 20, '11:00'));
  await sandbox.setTime(Date.parse(at('14:00')));
  await sandbox.send(move('in-the-count', 'A', 3, '09:00'), move('after-it', 'A', -5, '11:30'));
  const onHand = async (by, times) => {
    const moments = times.map((time) => ({ by, time: Date.parse(at(time)) }));
    const stock = await sandbox.run(Promise.all(moments.map((moment) => stockThen(sandbox.connection, 'A', moment))));
    return stock.map((then) => then.onHand);
  };
  expect(await onHand('occurredAt', ['07:00', '08:00', '10:00', '11:00', '13:00'])).toEqual([0, 10, 13, 20, 15]);
  expect(await onHand('bookedAt', ['11:59', '13:00', '14:00'])).toEqual([0, 20, 15]);
});

test('all stock comes once and in order, across partitions and pages', async () => {
  const skus = [...Array.from({ length: 2000 }, (_, i) => `S${String(i).padStart(4, '0')}`), 'Ｚ', '📦'];
  await sandbox.send(...skus.map((sku) => count(sku, 1, '08:00')));
  const read = async () => {
    const [streamed, paged] = [[], []];
    for await (const batch of allStock(sandbox.connection)) streamed.push(...batch.map(({ sku }) => sku));
    for (let page = { next: undefined }; page.next !== null; ) {
      page = await stockPage(sandbox.connection, { after: page.next, limit: 500 });
      paged.push(...page.stock.map(({ sku }) => sku));
    }
    return [streamed, paged];
  };
  expect(await sandbox.run(read())).toEqual([skus, skus]);
});

test('an explanation goes from the shelf to the ack, and does without the channels service', async () => {
  await sandbox.apply({ channels: { web: {} }, buffer: { syncCover: 0 } });
  await sandbox.send(count('A', 10, '08:00'));
  await sandbox.send(order('placed', 'o1', '09:00', [['A', 2]]));
  const ack = { channel: 'web', sku: 'A', version: 1, causedAt: at('11:59'), appliedAt: at('12:00') };
  await sandbox.send(send('channel.acks', ack));
  const lines = async () => describeExplanation(await sandbox.run(explain(sandbox.connection, 'A'))).split('\n');
  expect((await lines()).slice(-6)).toEqual([
    '  On hand       10  in w1',
    '- Reserved       2  for open orders and auction lots',
    '- Withheld       0',
    '- Buffer         5  the most of 5 (minimum), 1 (5% of stock) and 0 (sales in 0 x 0 s of sync)',
    '= Available      3  version 2',
    '  Last ack          version 1 taken at 2026-03-02T12:00:00.000Z; the channel is behind',
  ]);
  await sandbox.stopServices('channels');
  expect((await lines()).at(-1)).toBe('  Last ack          unknown: the channels service did not answer');
});
