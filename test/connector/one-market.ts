import { surveyChannel } from '../../client/channels/survey';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { Market, SECOND } from './market';

/** Gives each test of a `describe` a market of one stand-in, as the channel `shop`, and expects no harmful request. */
export function oneMarket(standIn: () => StandIn) {
  const story = {
    market: null as Market,
    get remote() {
      return story.market.remotes.shop;
    },
    get shop() {
      return story.remote.shop;
    },
    async start(stock: Record<string, number>) {
      await story.market.apply();
      await story.market.count(stock);
      await story.market.startConnectors();
      await story.market.until(async () => {
        const status = await story.market.status('shop');
        return Boolean(status?.lastPullAt && status.lastScanAt);
      }, true);
    },
    /** Runs `stockline connect` with no refresh token, and returns what the seller was told. */
    async connect(sellersAnswer = '') {
      const { market } = story;
      for (const name of Object.keys(market.variables)) if (name.includes('REFRESH')) delete market.variables[name];
      await market.apply();
      const told: string[] = [];
      const person = { tell: (text: string) => void told.push(text), ask: async () => sellersAnswer };
      const surroundings = { channel: 'shop', variables: market.variables, transport: market.transport(), person };
      await market.clock.run(surveyChannel(market.sandbox.connection, surroundings));
      return told;
    },
    /** The listing's units go at the till, and are sold here too before the marketplace can be told. */
    async oversell(listing, status: 'paid' | 'pending' = 'paid') {
      story.remote.loses = () => 'requests';
      await story.market.sellAtTill(listing.sku, listing.quantity);
      await story.market.clock.advance(SECOND);
      const order = story.shop.sell([[listing, listing.quantity]], status);
      story.remote.loses = () => null;
      return order;
    },
    shows: (listings, expected: number[]) =>
      story.market.until(() => listings.map(({ quantity }) => quantity), expected),
    reserves: (sku: string, units: number) =>
      story.market.until(async () => (await story.market.stock(sku)).reserved, units),
    alerts: (kind: string, words: string) =>
      story.market.until(() => story.market.alerts(kind), expect.arrayContaining([expect.stringContaining(words)])),
  };
  beforeEach(() => {
    story.market = new Market({ shop: standIn() });
  });
  afterEach(async () => {
    await story.market.close();
    expect([story.shop.violations, story.shop.gate.overruns]).toEqual([[], 0]);
  });
  return story;
}
