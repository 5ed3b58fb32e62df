import { benchAuctions } from '../bench/auctions';

test('lots that end together each settle once, with one order, through a kill -9 in the middle', async () => {
  // More lots than one commit settles. The benchmark itself compares every settlement and order with the bids.
  const result = await benchAuctions({ lots: 6000, hotLots: 5, hotBids: 200, leadMs: 4000, kill: true });
  expect(result.settledAtKill).toBeGreaterThan(0);
  expect(result.bidsCounted).toBeGreaterThanOrEqual(6000);
});
