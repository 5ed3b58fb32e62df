import { allegroAccount, allegroStandIn, allegroStandInOf } from '../stand-ins/allegro';
import { conformance } from './conformance';
import { MINUTE } from './market';
import { oneMarket } from './one-market';

conformance(allegroStandIn);

describe('Allegro', () => {
  let account: ReturnType<typeof allegroAccount>;
  const story = oneMarket(() => {
    account = allegroAccount();
    return allegroStandInOf(() => account);
  });

  test('it waits for the seller to confirm, and then stays logged in', async () => {
    const listing = story.shop.list('A', 3);
    expect(await story.connect()).toEqual([expect.stringContaining('/confirm?code=abc')]);
    story.shop.gate.expireAccessTokens();
    await story.start({ A: 2 });
    await story.shows([listing], [2]);
  });

  test('it restarts an offer that sold out or that it zeroed, and none that the seller ended', async () => {
    const listings = [story.shop.list('ZEROED', 3), story.shop.list('SOLD-OUT', 0), story.shop.list('ENDED', 0)];
    account.endedBy.set(listings[2].id, 'USER');
    await story.start({ ZEROED: 0, 'SOLD-OUT': 0, ENDED: 0 });
    await story.shows(listings, [0, 0, 0]);
    await story.market.clock.advance(MINUTE);
    expect(account.endedBy.size).toBe(3);
    await story.market.count({ ZEROED: 4, 'SOLD-OUT': 200_000, ENDED: 6 });
    await story.shows(listings, [4, 99_999, 0]);
    expect([...account.endedBy.keys()]).toEqual([listings[2].id]);
  });

  test('a whole order gets its delivery back too, and a person is asked about an unpaid one', async () => {
    const [paid, unpaid] = [story.shop.list('A', 2), story.shop.list('B', 1)];
    await story.start({ A: 2, B: 1 });
    await story.oversell(paid);
    await story.market.until(() => account.refunds.length, 1);
    await story.oversell(unpaid, 'pending');
    await story.alerts('oversold', 'not been paid online');
    expect(account.refunds.map(({ delivery }) => delivery)).toEqual([{ value: { amount: '9.99', currency: 'PLN' } }]);
  });

  test('an order that was sent before a count does not come off it when it changes later', async () => {
    const listing = story.shop.list('A', 10);
    const order = story.shop.sell([[listing, 3]]);
    story.shop.ship(order);
    await story.market.clock.advance(20 * MINUTE);
    await story.start({ A: 7 });
    await story.market.clock.advance(MINUTE);
    order.updatedAt = story.shop.now();
    story.shop.sell([[listing, 1]]);
    await story.reserves('A', 1);
    expect((await story.market.stock('A')).onHand).toBe(7);
  });
});
