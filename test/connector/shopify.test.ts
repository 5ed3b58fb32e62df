import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { buildClientSchema, getOperationAST, getVariableValues, parse, validate } from 'graphql';
import { shopifyStandIn } from '../../sandbox/stand-in/shopify';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { run } from '../deploy/tools';
import { conformance } from './conformance';
import { Market, MINUTE } from './market';

const introspection = gunzipSync(readFileSync(run('infra/local/shopify-schema', []).trim()));
const schema = buildClientSchema(JSON.parse(String(introspection)).data, { assumeValid: true });
const definitions = new Map();

function check({ query, variables }) {
  if (!definitions.has(query)) {
    const document = parse(query);
    for (const error of validate(schema, document)) throw error;
    definitions.set(query, getOperationAST(document).variableDefinitions);
  }
  for (const error of getVariableValues(schema, definitions.get(query), variables).errors ?? []) throw error;
}

/** For each operation that is named here, it is given the stand-in's data, if any, and returns the data to answer with. */
let rewrites: Record<string, (data) => unknown> = {};

/** The stand-in, with every request checked against Shopify's own schema. */
const checked: StandIn = {
  ...shopifyStandIn,
  serve(shop) {
    const handle = shopifyStandIn.serve(shop);
    return async (request) => {
      if (!request.url.pathname.endsWith('graphql.json')) return handle(request);
      const body = JSON.parse(request.body);
      check(body);
      const name = /^\w+ (\w+)/.exec(body.query)[1];
      if (!rewrites[name]) return handle(request);
      const known = ['Shop', 'Order'].includes(name) ? (await handle(request)).json['data' as never] : null;
      return { json: { data: rewrites[name](known) } };
    };
  },
};

conformance(checked);

describe('Shopify', () => {
  let market: Market;
  let shop;
  const page = (nodes, endCursor = null) => ({ pageInfo: { hasNextPage: endCursor !== null, endCursor }, nodes });

  async function start(stock) {
    await market.apply();
    await market.count(stock);
    await market.startConnectors();
    await market.clock.advance(MINUTE);
  }

  beforeEach(() => {
    market = new Market({ shop: checked });
    shop = market.remotes.shop.shop;
  });
  afterEach(async () => {
    rewrites = {};
    await market.close();
    expect(shop.violations).toEqual([]);
  });

  test('the schema refuses a field and a variable that Shopify lacks', () => {
    expect(() => check({ query: 'query A { shop { stock } }', variables: {} })).toThrow('Cannot query field');
    const query =
      'mutation B($input: InventorySetQuantitiesInput!) { inventorySetQuantities(input: $input) { userErrors { code } } }';
    const quantities = [{ inventoryItemId: '1', locationId: '1', quantity: 1, compareQuantity: 1 }];
    expect(() =>
      check({ query, variables: { input: { name: 'available', reason: 'correction', quantities } } }),
    ).toThrow('compareQuantity');
  });

  test('long orders, parcels and refunds are read to their ends, and a return that restocks is booked', async () => {
    const skus = ['A', 'B', 'C'];
    const listings = skus.map((sku) => shop.list(sku, 5));
    shop.pageSize = 2;
    await start({ A: 5, B: 5, C: 5 });
    const order = shop.sell(listings.map((listing) => [listing, 2]));
    shop.ship(order);
    const [a, b, c] = order.lines.map(({ id, sku }) => ({
      id: `gid://shopify/LineItem/${id}`,
      sku,
      isGiftCard: false,
    }));
    const createdAt = new Date(shop.now() + 1000).toISOString();
    const refunded = (lineItem) => ({ quantity: 1, restockType: 'RETURN', location: null, lineItem });
    const refund = {
      id: 'gid://shopify/Refund/9',
      createdAt,
      note: null,
      refundLineItems: page([refunded(a)], 'more'),
    };
    const dispositions = [
      { id: 'gid://shopify/Disposition/1', type: 'RESTOCKED', quantity: 2, createdAt, location: null },
    ];
    rewrites = {
      Order: (data) => ({ order: { ...data.order, returnStatus: 'RETURNED', refunds: [refund] } }),
      MoreRefunded: () => ({ node: { refundLineItems: page([refunded(b)]) } }),
      Returns: () => ({
        order: {
          returns: page([{ reverseFulfillmentOrders: { nodes: [{ id: 'gid://shopify/ReverseFulfillmentOrder/1' }] } }]),
        },
      }),
      Restocked: () => ({
        reverseFulfillmentOrder: { lineItems: page([{ fulfillmentLineItem: { lineItem: c }, dispositions }]) },
      }),
    };
    await market.until(() => listings.map(({ quantity }) => quantity), [4, 4, 5], 5 * MINUTE);
  });

  test('an order of a strange shape is reported, and holds up no other', async () => {
    const listing = shop.list('A', 5);
    await start({ A: 5 });
    const [strange] = [shop.sell([[listing, 1]]), shop.sell([[listing, 2]])];
    rewrites = {
      Order: ({ order }) => ({ order: order.name === `#${strange.id}` ? { ...order, lineItems: null } : order }),
    };
    await market.clock.advance(MINUTE);
    expect((await market.stock('A')).reserved).toBe(2);
    expect(await market.alerts('unmatched_order')).toEqual([
      expect.stringContaining(`order ${strange.id} of shop cannot be read`),
    ]);
  });

  test('a shop with several locations is not touched until one is chosen', async () => {
    const listing = shop.list('A', 5);
    rewrites = {
      Shop: (data) => ({
        ...data,
        locations: { nodes: [...data.locations.nodes, { id: 'gid://shopify/Location/72', name: 'Market stall' }] },
      }),
    };
    await start({ A: 2 });
    expect((await market.status('shop')).problems[0]).toContain(
      'set connector.location to the one whose quantities Stockline sets: 71 (Shop location), 72 (Market stall)',
    );
    market.remotes.shop.settings = { mode: 'live', location: 71 };
    await market.apply();
    await market.until(() => listing.quantity, 2, MINUTE);
  });

  test('a refresh token that works only once survives a hand-over in mid-renewal, and a crash', async () => {
    const listing = shop.list('A', 5);
    market.variables.STOCKLINE_SHOPIFY_REFRESH_TOKEN_SHOP = shop.gate.issueRefreshToken();
    await start({ A: 5 });
    const issued = shop.gate.issued.length;
    shop.gate.expireAccessTokens();
    while (shop.gate.issued.length === issued) await market.clock.advance(15);
    await market.stopConnectors();
    for (const quantity of [4, 3]) {
      shop.gate.expireAccessTokens();
      await market.startConnectors();
      await market.count({ A: quantity });
      await market.until(() => listing.quantity, quantity, MINUTE);
      await market.killConnectors();
    }
  });
});
