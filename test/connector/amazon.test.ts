import { amazonStandIn } from '../stand-ins/amazon';
import { conformance } from './conformance';
import { MINUTE } from './market';
import { oneMarket } from './one-market';

conformance(amazonStandIn);

describe('Amazon', () => {
  const story = oneMarket(() => amazonStandIn);

  test('it finds the listings past the thousand of one search, and sets a backlog with a feed', async () => {
    const listings = Array.from({ length: 2300 }, (_, index) => story.shop.list(`S${index}`, 9));
    let patches = 0;
    story.remote.loses = ({ method }) => {
      if (method === 'PATCH') patches++;
      return null;
    };
    await story.start({});
    await story.market.count(Object.fromEntries(listings.map(({ sku }) => [sku, 5])));
    await story.market.until(() => listings.filter(({ quantity }) => quantity !== 5).length, 0);
    expect(patches).toBeLessThan(300);
  });

  test('a channel that is removed and added again has its stock back after the second pull', async () => {
    const { market, remote, shop } = story;
    const listing = shop.list('A', 9);
    await story.start({ A: 9 });
    remote.settings = null;
    await market.apply();
    await story.shows([listing], [0]);
    await market.clock.advance(5 * MINUTE);

    await market.stopConnectors();
    remote.settings = { mode: 'live' };
    await market.apply();
    await market.startConnectors();
    // The first pull cannot show the orders of the two minutes before the restart.
    await market.clock.advance(3 * MINUTE);
    expect(listing.quantity).toBe(0);
    await market.clock.advance(2 * MINUTE);
    expect([listing.quantity, await market.alerts('listing_edited')]).toEqual([9, []]);
  });

  test('a listing that has just moved to Amazon’s warehouse gets no zero', async () => {
    const listings = [story.shop.list('MOVED', 3), story.shop.list('OWN', 3)];
    await story.start({ MOVED: 3, OWN: 3 });
    listings[0].kind = 'fulfilled';
    await story.market.count({ MOVED: 0, OWN: 0 });
    await story.shows(listings, [3, 0]);
    await story.market.clock.advance(MINUTE);
    expect(story.shop.writes).toBe(1);
  });

  test('a package leaves the warehouse that its ship-from address names', async () => {
    const { shop, market } = story;
    const listing = shop.list('A', 5);
    await story.start({ A: 5 });
    const order = shop.sell([[listing, 5]]);
    await story.reserves('A', 5);
    const value = { sku: 'A', warehouse: 'Leeds depot', quantity: 6, countedAt: new Date(shop.now()).toISOString() };
    await market.send({ topic: 'stock.snapshots', value });
    await market.clock.advance(MINUTE);
    // Only w1 has the units when they are reserved.
    shop.ship(order);
    const onHand = async () =>
      (await market.stock('A')).positions.map(({ warehouse, onHand }) => [warehouse, onHand]).sort();
    await market.until(onHand, [
      ['Leeds depot', 1],
      ['w1', 5],
    ]);
  });

  test('a line that is cancelled alone frees its units, and the rest of the order ships', async () => {
    const { shop, market } = story;
    const listings = [shop.list('A', 5), shop.list('B', 5)];
    await story.start({ A: 5, B: 5 });
    const order = shop.sell(listings.map((listing) => [listing, 2] as const));
    await story.reserves('A', 2);
    shop.refund(order, order.lines[0], 2);
    shop.ship(order);
    await story.reserves('B', 0);
    expect([await market.stock('A'), await market.stock('B')]).toMatchObject([
      { onHand: 5, reserved: 0 },
      { onHand: 3, reserved: 0 },
    ]);
  });
});
