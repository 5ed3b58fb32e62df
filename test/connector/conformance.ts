import type { Shop, ShopListing } from '../../sandbox/stand-in/shop';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { Market, MINUTE, type Remote, SECOND } from './market';

/** The stories that every marketplace's connector must pass, against its stand-in. */
export function conformance(standIn: StandIn): void {
  const { traits } = standIn;
  let market: Market;
  let remote: Remote;
  let shop: Shop;

  const shown =
    (...listings: ShopListing[]) =>
    () =>
      listings.map(({ quantity }) => quantity);
  const levels = (sku: string) => async () => {
    const { onHand, reserved } = await market.stock(sku);
    return { onHand, reserved };
  };
  const askedOfPeople = async () => (await market.alerts('oversold')).filter((message) => message.includes('by hand'));
  const refunded = () => shop.refunds.map(({ lineId, quantity }) => [lineId, quantity]);

  async function start(stock: Record<string, number>, countedAgoMs = 0) {
    await market.apply();
    await market.count(stock, countedAgoMs);
    await market.startConnectors();
    await market.until(async () => {
      const status = await market.status('shop');
      return [Boolean(status?.lastPullAt && status.lastScanAt), status?.problems];
    }, [true, []]);
  }

  /** Waits for two more pulls, so that all that has happened so far has been heard of. */
  async function pulls() {
    for (let pull = 0; pull < 2; pull++) {
      const since = market.clock.now();
      await market.until(async () => (await market.status('shop')).lastPullAt > since, true);
    }
  }

  /** The last units go at the till while the marketplace cannot be told, and are then sold there too. */
  async function oversell(listing: ShopListing, ...others: ShopListing[]) {
    remote.loses = () => 'requests';
    await market.sellAtTill(listing.sku, listing.quantity);
    await market.clock.advance(SECOND);
    const order = shop.sell([[listing, listing.quantity], ...others.map((other) => [other, 1] as const)]);
    remote.loses = () => null;
    return order;
  }

  describe(`${standIn.marketplace.name} conforms`, () => {
    beforeEach(() => {
      market = new Market({ shop: standIn });
      remote = market.remotes.shop;
      shop = remote.shop;
      shop.pageSize = 3;
    });

    afterEach(async () => {
      const stored = await Promise.all(
        ['connector.shop', 'alerts', 'channel.acks'].map((topic) => market.records(topic)),
      );
      const deadLetters = await market.records('dead-letters');
      await market.close();
      const said = [...market.logged, ...stored.flat().map(({ value }) => String(value))].join();
      const secrets = [...Object.values(remote.secrets), ...shop.gate.issued].filter((secret) => secret.length > 5);
      expect({
        violations: shop.violations,
        overruns: shop.gate.overruns,
        leaks: secrets.filter((secret) => said.includes(secret)),
        deadLetters: deadLetters.map(({ value }) => String(value)),
      }).toEqual({ violations: [], overruns: 0, leaks: [], deadLetters: [] });
    });

    test('it sets every listing that is its to set, and follows new ones and hand edits', async () => {
      const skus = ['A', 'B', 'C', 'D', 'E', 'a/b, "c" & é'];
      const plain = skus.map((sku) => shop.list(sku, 4));
      const twins = traits.sharedSkus ? [shop.list('A', 1)] : [];
      const untouched = [
        shop.list('NEVER-COUNTED', 4),
        ...(traits.blankSkus ? [shop.list(null, 4)] : []),
        ...traits.kinds.map((kind) => shop.list(kind, 4, kind)),
      ];
      const stock = { A: 9, B: 2, C: 0, D: 4, E: 6, [skus[5]]: 7, UNLISTED: 3, untracked: 0, auction: 1, fulfilled: 9 };
      await start(stock);
      await market.until(shown(...plain, ...twins), [9, 2, 0, 4, 6, 7, ...twins.map(() => 9)]);

      await market.restock('C', 5);
      await market.until(shown(plain[2]), [5]);
      await market.clock.advance(MINUTE);
      const late = shop.list('UNLISTED', 50);
      shop.edit(plain[3], 40);
      await market.until(shown(late, plain[3]), [3, 4]);
      await market.until(() => market.alerts('listing_edited'), [expect.stringContaining('D from 4 to 40')]);
      expect(shown(...untouched)()).toEqual(untouched.map(() => 4));
      expect(await market.alerts('channel_stale')).toEqual([]);
    });

    test('it books every order once, across pages, a wrong clock, an outage and a crash', async () => {
      const listing = shop.list('A', 100);
      // The count falls between this shipment and the later ones, by the shop's slow clock too.
      shop.skewMs = -30 * MINUTE;
      shop.ship(shop.sell([[listing, 50]]));
      shop.skewMs = -10 * MINUTE;
      const open = [1, 2, 3, 4].map(() => shop.sell([[listing, 1]]));
      await market.clock.advance(MINUTE);
      await start({ A: 50 }, 20 * MINUTE);
      await market.until(levels('A'), { onHand: 50, reserved: 4 });

      remote.loses = () => 'answers';
      const later = [1, 2, 3, 4, 5, 6, 7].map(() => shop.sell([[listing, 2]]));
      const unpaid = [1, 2].map(() => shop.sell([[listing, 3]], 'pending'));
      shop.cancel(open[0]);
      shop.ship(later[0]);
      await market.clock.advance(11 * MINUTE);
      await market.killConnectors();
      remote.loses = () => null;
      await market.startConnectors();
      await market.until(levels('A'), { onHand: 48, reserved: 21 });

      if (traits.mergesOrders) shop.merge(unpaid);
      else for (const order of unpaid) shop.pay(order);
      shop.sell([[listing, 1]]);
      await market.until(async () => [await levels('A')(), listing.quantity], [{ onHand: 48, reserved: 22 }, 26]);
      await pulls();
      expect([await levels('A')(), await market.alerts('listing_edited')]).toEqual([{ onHand: 48, reserved: 22 }, []]);
    });

    test('a push never gives back a unit that has just been sold', async () => {
      const listing = shop.list('A', 10);
      await start({ A: 10 });
      const writes = [];
      shop.onWrite = (_, quantity) => writes.push(quantity);
      shop.sell([[listing, 6]]);
      await market.sellAtTill('A', 1);
      await market.until(shown(listing), [3]);
      await pulls();
      expect(writes).toEqual([3]);

      shop.sell([[listing, 2]]);
      await market.restock('A', 5);
      await market.until(shown(listing), [6]);
      await pulls();
      expect([listing.quantity, Math.max(...writes)]).toEqual([6, 6]);
    });

    test('an oversold line is refunded once with no restock, or a person is asked', async () => {
      const [alone, shared, other] = [shop.list('A', 2), shop.list('B', 1), shop.list('C', 5)];
      await start({ A: 2, B: 1, C: 5 });
      const first = await oversell(alone);
      // The marketplace acts, and the connector dies before it hears so.
      const { refunds } = shop;
      remote.loses = () => (refunds.length > 0 ? 'answers' : null);
      const outcomes = async () => refunds.length + (await askedOfPeople()).length;
      for (let waited = 0; waited < 5000 && refunds.length === 0 && traits.rejects !== 'nothing'; waited++) {
        await market.clock.advance(waited < 500 ? 15 : SECOND);
      }
      await market.killConnectors();
      remote.loses = () => null;
      await market.startConnectors();
      await market.until(async () => (await outcomes()) > 0, true);
      await pulls();
      const expected = traits.rejects === 'nothing' ? [] : [[first.lines[0].id, 2]];
      expect(refunded()).toEqual(expected);

      const second = await oversell(shared, other);
      if (traits.rejects === 'lines') await market.until(refunded, [...expected, [second.lines[0].id, 1]]);
      else await market.until(async () => (await askedOfPeople()).filter((text) => text.includes('1 of B')).length, 1);
      await pulls();
      await market.until(shown(alone, shared, other), [0, 0, 4]);
      expect(refunds.length).toBe({ lines: 2, 'whole orders': 1, nothing: 0 }[traits.rejects]);
      expect(await levels('C')()).toEqual({ onHand: 5, reserved: 1 });
    });

    test('watching changes nothing, going live acts on no earlier rejection, and removal zeroes', async () => {
      const [short, plenty] = [shop.list('A', 5), shop.list('B', 5)];
      remote.settings = {};
      await start({ A: 1, B: 8 });
      shop.sell([[short, 2]]);
      shop.sell([[plenty, 1]]);
      await market.until(levels('B'), { onHand: 8, reserved: 1 });
      const differences = async () =>
        (await market.status('shop')).differences.map(({ sku, shows, available }) => [sku, shows, available]).sort();
      await market.until(differences, [
        ['A', 3, 1],
        ['B', 4, 7],
      ]);
      expect([shop.writes, (await market.records('orders.rejections')).length > 0]).toEqual([0, true]);

      remote.settings = { mode: 'live' };
      await market.apply();
      await market.until(shown(short, plenty), [1, 7]);
      await pulls();
      expect([shop.refunds, await askedOfPeople(), await market.apologies()]).toEqual([
        [],
        [expect.stringContaining('only watched')],
        [],
      ]);

      await market.stopConnectors();
      remote.settings = null;
      await market.apply();
      await market.startConnectors();
      await market.until(shown(short, plenty), [0, 0]);
    });

    test('a removed channel books what it sold before its zeros, and none of its later orders', async () => {
      const listing = shop.list('A', 9);
      await start({ A: 9 });
      await pulls();
      await market.stopConnectors();
      shop.sell([[listing, 2]]);
      remote.settings = null;
      await market.apply();
      await market.clock.advance(60 * MINUTE);
      shop.sell([[listing, 3]]);
      await market.startConnectors();
      await market.until(shown(listing), [0]);
      await market.until(levels('A'), { onHand: 9, reserved: 5 });

      await market.clock.advance(25 * MINUTE);
      shop.edit(listing, 4);
      shop.sell([[listing, 1]]);
      await market.stopConnectors();
      await market.startConnectors();
      await market.clock.advance(10 * MINUTE);
      expect([await levels('A')(), listing.quantity, await market.alerts('listing_edited')]).toEqual([
        { onHand: 9, reserved: 5 },
        3,
        [],
      ]);
    });

    test('it outlasts throttling, expired tokens, a crash and a refused listing', async () => {
      const listings = ['A', 'B', 'C'].map((sku) => shop.list(sku, 9));
      await start({ A: 9, B: 9, C: 9 });
      listings[1].refusal = 'this product is under review';
      shop.gate.expireAccessTokens();
      shop.gate.throttle(20 * SECOND);
      await market.count({ A: 5, B: 5, C: 5 });
      await market.until(shown(...listings), [5, 9, 5]);
      const refusals = async () =>
        (await market.alerts('channel_stale')).filter((text) => text.includes('under review'));
      await market.until(async () => (await refusals()).length, 1);

      await market.killConnectors();
      await market.clock.advance(2 * MINUTE);
      shop.gate.expireAccessTokens();
      listings[1].refusal = null;
      await market.startConnectors();
      await market.count({ A: 0 });
      await market.until(shown(...listings), [0, 5, 5]);
    });
  });
}
