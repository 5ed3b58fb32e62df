import { StoredTable } from '../../runtime/store/stored-table';
import { count, end } from '../support/scenario';
import { shops } from './shop';

const open = shops();
afterEach(() => jest.restoreAllMocks());

test('the complete snapshots of many small shops share their walks of the catalogue', async () => {
  const [skus, stores] = [1200, 40];
  const shop = await open({}, 1);
  const inStore = (n) => ({ warehouse: `store${n}` });
  const each = (length, make) => Array.from({ length }, (_, n) => make(n)).flat();
  await shop.send(
    ...each(skus, (n) => count(`S${n}`, 1, '00:00')),
    ...each(stores, (n) => [count('S0', 2, '00:00', inStore(n)), count('S999', 3, '00:00', inStore(n))]),
  );
  const scan = jest.spyOn(StoredTable.prototype, 'scan');
  await shop.send(
    ...each(stores, (n) => [
      count('S0', 2, '05:00', { ...inStore(n), snapshotId: `s${n}` }),
      end(`s${n}`, 1, '05:00', inStore(n)),
    ]),
  );
  const walked = scan.mock.results.filter((_, call) => scan.mock.contexts[call].table.name === 'sku');
  // One walk finds what would be zeroed, and one zeroes it.
  expect(walked.flatMap(({ value }) => value)).toHaveLength(2 * skus);
  const { stock } = await shop.report();
  expect([stock.S0.onHand, stock.S999.onHand]).toEqual([1 + 2 * stores, 1]);
});
