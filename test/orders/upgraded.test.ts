import { stockQuery } from '../../schemas/queries/ledger';
import { openHaltingShop } from '../support/halting-shop';
import { BASE_SETTINGS, count, order } from '../support/scenario';

test('every order that waited for a first count at format level 1 follows that count, and is off every channel', async () => {
  const { shop, close } = await openHaltingShop({ formatLevel: 1 });
  await shop.send(...['o1', 'o2', 'o3'].map((id) => order('placed', id, '09:00', [['NEW', 1]])));
  await shop.apply(BASE_SETTINGS);
  await shop.send(count('NEW', 5, '10:00'));
  const stock = await shop.run(shop.connection.queries.ask(stockQuery, 'NEW', { sku: 'NEW' }));
  await close();
  expect(stock).toMatchObject({ onHand: 5, reserved: 3, available: { web: 2, amazon: 2 } });
});
