import { ebayAccount, ebayStandIn, ebayStandInOf } from '../stand-ins/ebay';
import { conformance } from './conformance';
import { MINUTE } from './market';
import { oneMarket } from './one-market';

conformance(ebayStandIn);

describe('eBay', () => {
  let account: ReturnType<typeof ebayAccount>;
  const story = oneMarket(() => {
    account = ebayAccount();
    return ebayStandInOf(account);
  });

  test('the seller consents once, and the connector stays logged in', async () => {
    story.remote.settings = { mode: 'live', ruName: 'RuName' };
    const listing = story.shop.list('A', 3);
    expect(await story.connect('https://example.com/?code=v%5E1%23code')).toEqual([
      expect.stringContaining('redirect_uri=RuName'),
    ]);
    story.shop.gate.expireAccessTokens();
    await story.start({ A: 2 });
    await story.shows([listing], [2]);
  });

  test('a hand edit that a push finds is reported, unless the instance before a restart may have made it', async () => {
    const { market, shop } = story;
    const [early, late] = [shop.list('A', 9), shop.list('B', 9)];
    await story.start({ A: 9, B: 9 });
    await market.killConnectors();
    await market.startConnectors();
    for (const listing of [early, late]) {
      shop.edit(listing, 40);
      await market.sellAtTill(listing.sku, 1);
      await market.clock.advance(6 * MINUTE);
    }
    expect([early.quantity, late.quantity, await market.alerts('listing_edited')]).toEqual([
      8,
      8,
      [expect.stringContaining(': B from 9 to 40.')],
    ]);
  });

  test('a zero that would end a listing is withheld until the out-of-stock option is on', async () => {
    account.outOfStockOption = false;
    story.remote.settings = { mode: 'live', callsPerDay: undefined };
    const listings = [story.shop.list('A', 3), story.shop.list('B', 3)];
    await story.start({ A: 0, B: 2 });
    await story.alerts('channel_stale', 'out-of-stock option');
    await story.shows(listings, [3, 2]);
    account.outOfStockOption = true;
    await story.shows(listings, [0, 2]);
  });

  test('variations, and listings that the Inventory API made, are set in one batch with the rest', async () => {
    const listings = ['S', 'M/<L>', 'I', 'P'].map((sku) => story.shop.list(sku, 9));
    for (const { id } of listings.slice(0, 2)) account.variations.set(id, listings[0].id);
    account.madeByInventoryApi.add(listings[2].id);
    await story.start({ S: 1, 'M/<L>': 2, I: 3, P: 4 });
    await story.shows(listings, [1, 2, 3, 4]);
    expect(story.shop.writes).toBe(4);
  });

  test("variations share their listing's revisions, whose last ones are kept for falls", async () => {
    const listings = ['S', 'M'].map((sku) => story.shop.list(sku, 1));
    for (const { id } of listings) account.variations.set(id, listings[0].id);
    await story.start({ S: 1, M: 1 });
    await story.market.clock.advance(3 * MINUTE);
    for (let rise = 0; rise < 202; rise++) {
      await story.market.restock(listings[rise % 2].sku, 1);
      await story.market.clock.advance(1000);
    }
    await story.market.sellAtTill('S', 102);
    await story.shows(listings, [0, 101]);
    await story.alerts('channel_stale', 'revisions');
  });

  test('an order that changes between two pages hides no other', async () => {
    const { shop, remote } = story;
    const listing = shop.list('A', 20);
    shop.pageSize = 3;
    const orders = Array.from({ length: 7 }, () => shop.sell([[listing, 1]], 'pending'));
    await story.market.clock.advance(30 * MINUTE);
    let pages = 0;
    remote.loses = ({ headers }) => {
      if (headers['x-ebay-api-call-name'] === 'GetOrders' && ++pages === 2) shop.pay(orders[0]);
      return null;
    };
    await story.start({ A: 20 });
    await story.reserves('A', 7);
  });

  test('an unpaid order that gets a new id when it is paid holds its units once', async () => {
    const listing = story.shop.list('A', 5);
    await story.start({ A: 5 });
    const unpaid = story.shop.sell([[listing, 4]], 'pending');
    await story.reserves('A', 4);
    story.shop.ship(story.shop.merge([unpaid]));
    await story.market.until(
      () => story.market.stock('A'),
      expect.objectContaining({ onHand: 1, reserved: 0 }),
      5 * MINUTE,
    );
    expect(await story.market.records('orders.rejections')).toEqual([]);
  });

  test('a person is asked when eBay wants a signature on a cancellation', async () => {
    account.needsSignature = true;
    const listing = story.shop.list('A', 1);
    await story.start({ A: 1 });
    await story.oversell(listing);
    await story.alerts('oversold', 'Missing signature header');
    expect(story.shop.refunds).toEqual([]);
  });
});
