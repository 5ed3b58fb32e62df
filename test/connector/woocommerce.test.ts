import { surveyChannel } from '../../client/channels/survey';
import { fromCheckout, woocommerceStandIn } from '../stand-ins/woocommerce';
import { conformance } from './conformance';
import { MINUTE } from './market';
import { oneMarket } from './one-market';

conformance(woocommerceStandIn);

describe('WooCommerce', () => {
  const story = oneMarket(() => woocommerceStandIn);

  test("a pending order's units come off the quantity before the checkout's hold of them ends", async () => {
    const { shop, market } = story;
    const listing = shop.list('A', 10);
    await story.start({ A: 10 });
    const order = shop.sell([[listing, 3]], 'pending');
    fromCheckout.add(order);
    await story.reserves('A', 3);
    await market.clock.advance(MINUTE);
    expect(listing.quantity).toBe(10);
    shop.skewMs = 55 * MINUTE;
    await market.until(() => listing.quantity, 7, MINUTE / 2);
    await market.clock.advance(MINUTE);
    expect(await market.alerts('listing_edited')).toEqual([]);
  });

  test('the opening stock adds back the orders that the shop has taken off or holds, and no others', async () => {
    const { shop, market } = story;
    const listing = shop.list('A', 20);
    shop.sell([[listing, 1]]);
    shop.sell([[listing, 2]], 'pending');
    fromCheckout.add(shop.sell([[listing, 4]], 'pending'));
    await market.apply();
    const surroundings = { channel: 'shop', variables: market.variables, transport: market.transport(), person: null };
    await market.clock.run(surveyChannel(market.sandbox.connection, { ...surroundings, loadStock: true }));
    await story.start({});
    await story.shows([listing], [17]);
    expect(await market.stock('A')).toMatchObject({ onHand: 20, reserved: 7 });
  });

  test('no open order is missed when others are completed between two pages', async () => {
    const { shop, remote } = story;
    shop.pageSize = 3;
    const listing = shop.list('A', 10);
    shop.skewMs = -40 * 24 * 60 * MINUTE;
    const orders = Array.from({ length: 8 }, () => shop.sell([[listing, 1]]));
    shop.skewMs = 0;
    remote.loses = ({ url }) => {
      if (Number(url.searchParams.get('offset')) > 0 && orders[0].status === 'paid')
        for (const order of orders.slice(0, 2)) shop.ship(order);
      return null;
    };
    await story.start({ A: 10 });
    await story.market.clock.advance(MINUTE);
    expect((await story.market.stock('A')).reserved).toBe(6);
  });
});
