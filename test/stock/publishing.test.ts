import { waitingSkus } from '../../client/queries/catalog';
import { stockHealth } from '../../client/queries/stock-health';
import { spansOf } from '../../client/topics/read-topic';
import { post } from '../../runtime/stages/post';
import { ledgerLive } from '../../schemas/messages/ledger';
import { explainQuery } from '../../schemas/queries/ledger';
import { at, count, move, order, send } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const catalogue = (size, quantity) => Array.from({ length: size }, (_, n) => count(`S${n}`, quantity, '01:00'));
const figures = async (shop, channel) => (await shop.values(`availability.${channel}`)).map((it) => it.available);
const tell = (shop, key, message) => shop.call((connection) => post(connection, ledgerLive, key, message));

describe('a change of settings', () => {
  test('gives a new channel the whole catalogue, a removed one zeros, and the others nothing', async () => {
    const shop = await open();
    await shop.send(...catalogue(1200, 9));
    await shop.configure({ channels: { web: {}, ebay: { buffer: { minUnits: 2 } } } });
    expect(await figures(shop, 'ebay')).toEqual(Array(1200).fill(7));
    expect((await figures(shop, 'amazon')).sort()).toEqual([...Array(1200).fill(0), ...Array(1200).fill(9)]);
    expect(await figures(shop, 'web')).toEqual(Array(1200).fill(9));
    await shop.configure({});
    expect((await shop.report()).stock.S7.available).toEqual({ web: 9, amazon: 9 });
  });

  test('to newSkus: create releases the SKUs that were waiting', async () => {
    const shop = await open({ newSkus: 'catalog-only' });
    await shop.send(count('A', 1, '01:00'), count('B', 2, '01:00'), move('e1', 'C', 3, '01:00'));
    await shop.send(send('catalog.skus', { sku: 'B' }));
    expect((await shop.call(waitingSkus, 10)).map(({ sku }) => sku)).toEqual(['A', 'C']);
    await shop.configure({});
    expect((await figures(shop, 'web')).sort()).toEqual([1, 2, 3]);
    expect(await shop.call(waitingSkus, 10)).toEqual([]);
  });
});

test('a restart and an unchanged recount write no figure and no entry', async () => {
  const shop = await open();
  await shop.send(...catalogue(20, 9));
  const ends = () => Promise.all(['availability.web', 'ledger.changes'].map((topic) => shop.call(spansOf, topic)));
  const before = await ends();
  await shop.stopServices('ledger', 'skus');
  await shop.startServices('ledger', 'skus');
  await shop.send(count('S1', 9, '02:00'));
  expect(await ends()).toEqual(before);
});

test('stock is booked while the skus service is down, and published when it is back', async () => {
  const shop = await open();
  await shop.stopServices('skus');
  await shop.send(count('A', 5, '01:00'), move('e1', 'A', 1, '02:00'));
  expect((await shop.report()).stock.A).toMatchObject({ onHand: 6, available: { web: 0 } });
  await shop.startServices('skus');
  expect(await figures(shop, 'web')).toEqual([6]);
});

test('a catalogue entry that was overtaken on the other lane is ignored', async () => {
  const shop = await open();
  await shop.send(count('A', 5, '01:00'));
  await shop.send(send('catalog.skus', { sku: 'A', channels: ['amazon'] }));
  await tell(shop, 'A', { type: 'catalogued', sku: 'A', revision: 1, terms: null, definition: null });
  expect(await figures(shop, 'web')).toEqual([5, 0]);
});

test('the measured buffer follows sales and latency, on that channel and SKU alone, and then decays', async () => {
  const shop = await open({ buffer: { minUnits: 0, percent: 0, syncCover: 2 } });
  await shop.send(count('A', 1000, '01:00'), count('idle', 50, '01:00'));
  await shop.send(order('placed', 'X', '23:00', [['A', 100]]));
  await tell(shop, null, { type: 'channelLatency', channel: 'web', latencyMs: 60_000 });
  const { channels } = await shop.run(shop.connection.queries.ask(explainQuery, 'A', { sku: 'A' }));
  // 100 units in the five-minute average, for two minutes, with a tenth of headroom.
  expect(channels.map(({ buffer, available }) => [buffer.units, available])).toEqual([
    [44, 856],
    [0, 900],
  ]);

  for (let minutes = 1; minutes <= 30; minutes++) await shop.setTime(Date.parse(at('23:00')) + minutes * 60_000);
  await shop.setTime(Date.parse(at('1d 12:00')));
  const { topics } = await shop.report();
  const of = (channel, name) =>
    topics[`availability.${channel}`].filter(({ sku }) => sku === name).map((it) => it.available);
  const recovery = of('web', 'A').slice(2);
  expect(recovery).toEqual(recovery.toSorted((a, b) => a - b));
  expect(recovery.length).toBeLessThanOrEqual(8);
  expect([recovery.at(-1), of('amazon', 'A'), of('web', 'idle')]).toEqual([900, [1000, 900], [50]]);
});

test('the running figures show drift, the buffer and what it hides, and survive a restart', async () => {
  const shop = await open({ channels: { web: {} }, buffer: { minUnits: 5, percent: 0 } });
  await shop.send(count('A', 100, '01:00'), count('B', 100, '01:00'), count('C', 3, '01:00'), count('D', 9, '01:00'));
  await shop.send(count('A', 96, '02:00'), count('B', 100, '02:00'), move('e1', 'D', -9, '02:00'));
  await shop.stopServices('ledger');
  await shop.startServices('ledger');
  const channels = [{ channel: 'web', stockedSkus: 3, hiddenSkus: 1, offeredUnits: 186, bufferedUnits: 13 }];
  expect(await shop.call(stockHealth)).toEqual({ skus: 4, bookUnits: 200, driftUnits: 4, driftRatio: 0.02, channels });
  await shop.setTime(Date.parse(at('8d 00:00')));
  expect((await shop.call(stockHealth)).driftRatio).toBeNull();
});

test('drift that late movements explain raises nothing, and what they leave does', async () => {
  const shop = await open();
  await shop.send(count('A', 100, '01:00'), count('B', 100, '01:00'));
  await shop.stopServices('increments');
  await shop.send(
    move('e1', 'A', -30, '02:00'),
    move('e1', 'B', -20, '02:00'),
    count('A', 70, '03:00'),
    count('B', 70, '03:00'),
  );
  expect(await shop.values('alerts')).toEqual([]);
  await shop.startServices('increments');
  expect(await shop.values('alerts')).toMatchObject([
    { kind: 'count_drift', sku: 'B', message: expect.stringContaining('implies 70, and the book had 80') },
  ]);
});
