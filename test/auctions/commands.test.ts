import { parse } from 'csv-parse/sync';
import { bid, close, deposit, lot } from '../support/auction-events';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { count } from '../support/scenario';

const FORMULA = '=1+1';
const endsAt = '2100-01-01T00:00:00Z';
const fees = [{ name: 'premium', payer: 'buyer', percent: 10 }];

let deployment: Deployment;
const json = async (...args: string[]) => JSON.parse((await deployment.cli([...args, '--json'])).stdout);

beforeAll(async () => {
  deployment = await Deployment.create({ log: 'embedded', settings: { auctions: { fees, topUpDays: 1e-6 } } });
  await deployment.run();
  await deployment.send([
    count('A', 3, '01:00'),
    ...[FORMULA, 'open', 'unpaid'].map((lotId) => lot(lotId, 'A', { endsAt })),
    ...Array.from({ length: 600 }, (_, more) => bid('open', 'cy', 1000 + more)),
    deposit('ann', 9000),
    bid(FORMULA, 'ann', 5005),
    bid(FORMULA, 'seller', 6000, '03:30'),
    bid('unpaid', 'bob', 1000),
    close(FORMULA),
    close('unpaid'),
  ]);
  await eventually(async () => expect((await deployment.report()).lots.unpaid.status).toBe('defaulted'));
});
afterAll(() => deployment.close());

test('lots lists them, and filters', async () => {
  const { stdout } = await deployment.cli(['lots']);
  expect(stdout).toMatch(/^open +open +seller +2100\S+ +15\.99 EUR +cy( +-){4}$/m);
  expect(stdout).toMatch(/ sold .* held +45\.04 EUR +0\.00 EUR +-$/m);
  expect(await json('lots', '--status', 'sold', '--winner', 'ann')).toMatchObject([{ lotId: FORMULA }]);
});

test('lot shows the settlement, every bid and the audit trail', async () => {
  const { stdout } = await deployment.cli(['lot', FORMULA]);
  expect(stdout).toMatch(/Seller payout +45\.04 EUR.*60\.00 EUR +own_lot.*closed +sold to ann for 50\.05 EUR/s);
  expect((await json('lot', 'open')).bids).toHaveLength(600);
  expect(await deployment.cli(['lot', 'nowhere'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nowhere'),
  });
});

test('settlements exports closed lots, with no cell that a spreadsheet would run', async () => {
  expect(parse((await deployment.cli(['settlements'])).stdout, { columns: true, bom: true })).toMatchObject([
    {
      lot: "'=1+1",
      price: '50.05',
      buyer_fees: '5.01',
      amount_due: '55.06',
      commission: '5.01',
      seller_payout: '45.04',
    },
    { lot: 'unpaid', status: 'defaulted', buyer: 'bob', price: '0.00', seller_payout: '0.00' },
  ]);
  expect(await json('settlements', '--from', endsAt)).toEqual([]);
});

test('lift-strike takes one away, and records who and why', async () => {
  const lifted = await deployment.cli(['lift-strike', 'bob', '--by', 'sam', '--reason', 'bank outage']);
  expect(lifted.stdout).toContain('bob has 0 strikes');
  expect((await json('bidder', 'bob')).audit).toMatchObject([
    { action: 'strike', detail: 'for not paying for unpaid' },
    { action: 'strike_lifted', detail: 'by sam: bank outage' },
  ]);
});
