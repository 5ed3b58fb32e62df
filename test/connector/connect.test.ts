import { describeChannels, describeSurvey } from '../../cli/views/channels';
import { publishedSettings } from '../../client/admin/settings';
import { listChannelSync } from '../../client/channels/channel-sync';
import { surveyChannel } from '../../client/channels/survey';
import { catalogEntry } from '../../client/queries/catalog';
import { allegroStandIn } from '../stand-ins/allegro';
import { Market, MINUTE } from './market';

let market: Market;
let shop;
let asked: string[];

function connect(options = {}) {
  const person = { tell: (text) => void asked.push(text), ask: async () => '' };
  const surroundings = { channel: 'shop', variables: market.variables, transport: market.transport(), person };
  return market.clock.run(surveyChannel(market.sandbox.connection, { ...surroundings, ...options }));
}

async function channels() {
  const { connection } = market.sandbox;
  return market.clock.run(listChannelSync(connection, await market.clock.run(publishedSettings(connection))));
}

beforeEach(async () => {
  market = new Market({ shop: allegroStandIn });
  shop = market.remotes.shop.shop;
  asked = [];
  market.remotes.shop.settings = {};
  await market.apply();
});
afterEach(() => market.close());

test('it prints what matches, what does not and what would change, and changes nothing', async () => {
  for (const [sku, quantity, kind] of [
    ['A', 3],
    ['B', 9],
    ['TYPO', 1],
    [null, 2],
    ['A', 1, 'auction'],
  ])
    shop.list(sku, quantity, kind);
  await market.count({ A: 3, B: 4, UNLISTED: 1 });
  await market.sandbox.settle();
  expect(describeSurvey(await connect(), false)).toBe(`Logged in to the-seller.
Its connector has not taken in its open orders yet, so their units are still in the quantities below.

Already right: 1 listing
LISTING  SKU  TITLE         SHOWS
1001     A    Product 1001      3

Would change: 1 listing
LISTING  SKU  TITLE         SHOWS  WOULD SHOW
1002     B    Product 1002      9           4

Not touched, as Stockline has no stock record for the SKU on this channel: 1 listing
LISTING  SKU   TITLE         SHOWS
1003     TYPO  Product 1003      1

Not touched, as they have no SKU: 1 listing
LISTING  SKU  TITLE         SHOWS
1004     -    Product 1004      2

Left alone: 1 listing
LISTING  SKU  TITLE         SHOWS  WHY
1005     A    Product 1005      1  auction

5 listings in all, and 1 SKU in stock with no listing.
shop is only watched. To let Stockline change it, set its connector's mode to live and run "stockline apply".`);
  expect([shop.writes, asked]).toEqual([0, []]);
});

test.each(['before', 'after'])(
  'the opening stock, loaded %s the first pull, holds open orders and overwrites nothing',
  async (when) => {
    const [fresh, counted] = [shop.list('FRESH', 10), shop.list('COUNTED', 50), shop.list('GIFT', 0, 'fulfilled')];
    shop.ship(shop.sell([[fresh, 1]]));
    shop.sell([[fresh, 3]]);
    await market.count({ COUNTED: 2 });
    await market.send({ topic: 'catalog.skus', value: { sku: 'COUNTED', lowStock: 1 } });
    if (when === 'after') await market.startConnectors();
    await market.clock.advance(when === 'after' ? 5000 : 0);
    const loading = { loadStock: true, loadCatalog: true };
    expect((await connect(loading)).loaded).toEqual({ counts: 1, entries: 1, warehouse: 'main' });
    expect((await connect(loading)).loaded).toMatchObject({ counts: 0, entries: 0 });

    market.remotes.shop.settings = { mode: 'live' };
    await market.apply();
    if (when === 'before') await market.startConnectors();
    await market.clock.advance(10_000);
    expect([await market.stock('FRESH'), fresh.quantity, counted.quantity]).toMatchObject([
      { onHand: 9, reserved: 3 },
      6,
      2,
    ]);
    const entries = ['FRESH', 'COUNTED'].map((sku) => catalogEntry(market.sandbox.connection, sku));
    expect(await market.clock.run(Promise.all(entries))).toMatchObject([
      { name: fresh.title },
      { name: null, lowStock: 1 },
    ]);
  },
);

test('a connector with no login says so, and takes up the one that a person then gives', async () => {
  delete market.variables.STOCKLINE_ALLEGRO_REFRESH_TOKEN_SHOP;
  shop.sell([[shop.list('A', 6), 1]]);
  await market.count({ A: 3 });
  expect(describeChannels(await channels())).toContain('shop: its connector is not running');
  await market.startConnectors();
  await market.until(
    async () => describeChannels(await channels()),
    expect.stringContaining('run "stockline connect shop"'),
  );
  expect(await market.alerts('channel_stale')).toEqual([expect.stringContaining('the seller has not logged in')]);

  await market.clock.advance(5 * MINUTE);
  expect(await connect()).toMatchObject({ warnings: [], listings: [{ shows: 5, available: 2 }] });
  await connect();
  await market.clock.advance(15_000);
  expect([asked.length, (await channels())[1]]).toMatchObject([
    1,
    {
      channel: 'shop',
      marketplace: 'allegro',
      mode: 'watch',
      lastPushAt: null,
      lastPullAt: expect.any(String),
      lastScanAt: expect.any(String),
      listings: { same: 0, different: 1, noSku: 0, unknownSku: 0, leftAlone: 0 },
      differences: [{ id: '1001', sku: 'A', shows: 5, available: 2 }],
      problems: [],
    },
  ]);
});

test('a new refresh token in the environment takes the place of a stored one that has ended', async () => {
  await connect();
  shop.gate.redeem(shop.gate.issued.at(-1), 0);
  shop.gate.expireAccessTokens();
  market.variables.STOCKLINE_ALLEGRO_REFRESH_TOKEN_SHOP = shop.gate.issueRefreshToken();
  expect([(await connect()).account, asked]).toEqual(['the-seller', []]);
});

test('a login that is refused says why before the seller is asked to give another', async () => {
  market.variables.STOCKLINE_ALLEGRO_REFRESH_TOKEN_SHOP = 'a mistyped token';
  await connect();
  expect(asked).toEqual([
    'The login was refused: HTTP 400: {"error":"invalid_grant"}',
    expect.stringContaining('as the seller, and confirm'),
  ]);
});

test('what is wrong is named, and no secret is', async () => {
  await expect(connect({ channel: 'till' })).rejects.toThrow('give it channels.till.connector');
  await expect(connect({ variables: {} })).rejects.toThrow('set STOCKLINE_ALLEGRO_CLIENT_SECRET_SHOP');
  const variables = { ...market.variables, STOCKLINE_ALLEGRO_CLIENT_SECRET_SHOP: 'a wrong/secret' };
  await expect(connect({ variables })).rejects.toThrow('HTTP 401; check the variables STOCKLINE_ALLEGRO_*_SHOP');
  const transport = async ({ headers }) => ({
    status: 400,
    headers: {},
    body: Buffer.from(`not accepted: ${headers.authorization}, a+wrong%2Fsecret`),
  });
  await expect(connect({ variables, transport })).rejects.toThrow('not accepted: Basic [secret], [secret]');
  for (const [settings, message] of [
    [{ marketplace: 'etsy' }, '"etsy" is not one of'],
    [{ url: 'http://shop.example' }, 'channels.shop.connector.url: give an https:// address'],
    [{ mdoe: 'live' }, 'mdoe'],
  ] as const) {
    market.remotes.shop.settings = settings;
    await expect(market.apply()).rejects.toThrow(message);
  }
});
