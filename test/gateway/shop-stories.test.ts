import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shopify } from '../../connectors/shopify/order-webhooks';
import { woocommerce } from '../../connectors/woocommerce/order-webhooks';
import { downgrade } from '../../services/gateway/webhooks/downgrade';
import { count, play, send, summarise } from '../support/scenario';
import { iso, SHOPIFY_STORIES, STORE, type Step, type Story, WOO_STORIES } from './shop-stories';

const SETTINGS = {
  channels: { web: { warehouses: ['w1', 'store'] }, till: { warehouses: ['store'] } },
  warehouses: { store: { aliases: [`${STORE}`] } },
};
const RECORDINGS = join(__dirname, '../../../shared/data/marketplaces/woocommerce/webhook-deliveries.jsonl');
const ARRIVAL = Date.parse(iso(30));

const orderings = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => orderings(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

function eventsOf(shop, [topic, payload]: Step, { formatLevel = 2, receivedAt = ARRIVAL } = {}) {
  if (topic === 'count') return [send('stock.snapshots', { sku: '$', warehouse: 'w1', ...payload })];
  const { orderId, events = [] } = shop.translate({ topic, payload, receivedAt });
  const taken = formatLevel === 2 ? events : events.flatMap((event) => downgrade(event, shop));
  return taken.map((event) => send('orders.events', { ...event, channel: 'web', orderId }));
}

/** Plays runs side by side, each under its own name, and expects each to end as its story says. */
async function expectEnds(runs: { name: string; story: Story; events: object[] }[]) {
  const all = runs.flatMap(({ name, story, events }) => {
    const stock = [count('$', 10, '01:00'), count('$b', 10, '01:00')];
    if (story.store !== undefined) stock.push(count('$', 5, '01:00', { warehouse: 'store' }));
    return JSON.parse(JSON.stringify([...stock, ...events]).replaceAll('"$', `"${name}`));
  });
  const { stock, deadLetters, notifications } = summarise(await play(all, SETTINGS));
  const levels = (sku) => [stock[sku].onHand, stock[sku].reserved];
  const inStore = (sku) => stock[sku].available.till ?? 0;
  expect(Object.fromEntries(runs.map(({ name }) => [name, [levels(name), levels(`${name}b`), inStore(name)]]))).toEqual(
    Object.fromEntries(runs.map(({ name, story }) => [name, [story.ends, story.b ?? [10, 0], story.store ?? 0]])),
  );
  expect({ deadLetters, notifications }).toEqual({ deadLetters: 0, notifications: [] });
}

describe.each([
  ['Shopify', shopify, SHOPIFY_STORIES, [/opened again/, /lowers a line/]],
  ['WooCommerce', woocommerce, WOO_STORIES, [/reopened/, /swapped/]],
])('%s', (_name, shop, stories, beyondLevel1) => {
  test('every story ends right in any order, with every delivery repeated', () =>
    expectEnds(
      Object.entries(stories).flatMap(([title, story]) =>
        orderings(story.steps).map((steps, index) => ({
          name: `${title} ${index}`,
          story,
          events: [...steps, ...steps].flatMap((step) => eventsOf(shop, step)),
        })),
      ),
    ));

  test('a story that begins at format level 1 ends right, wherever the upgrade is finished', () =>
    expectEnds(
      Object.entries(stories)
        .filter(([title]) => !beyondLevel1.some((pattern) => pattern.test(title)))
        .flatMap(([title, story]) =>
          story.steps.map((_, last) => ({
            name: `${title} ${last}`,
            story,
            events: story.steps.flatMap((step, at) => eventsOf(shop, step, { formatLevel: at <= last ? 1 : 2 })),
          })),
        ),
    ));
});

test('a state does not repeat the events that the webhooks of 0.2.0 sent for the same order', () => {
  const old = (type, minute, quantity, reference?) =>
    send('orders.events', {
      ...{ type, channel: 'web', orderId: '$', occurredAt: iso(minute), reference },
      lines: [{ lineId: '1', sku: '$', quantity }],
    });
  const placed = old('placed', 0, 3);
  const shipped = old('shipped', 11, 3, 'fulfillment-1');
  const undone = [shipped, old('returned', 11, 3, 'fulfillment-1'), old('placed', 0, 6)];
  const begun = [
    [shopify, 'an edit that comes as a refund too', [old('cancelled', 20, 1, 'refund-1')]],
    [shopify, 'an edit that lowers a line', [old('cancelled', 5, 2, 'edits')]],
    [shopify, 'a parcel that is cancelled', undone],
    [shopify, 'a parcel that is cancelled and sent again', undone],
    [shopify, 'a refund that restocks', [shipped, old('returned', 20, 2, 'refund-1')]],
    [shopify, 'a replacement after no_restock', [shipped, old('cancelled', 20, 1, 'refund-1')]],
    [woocommerce, 'a sale', [old('amended', 10, 3), old('shipped', 10, 3, 'completed')]],
    [woocommerce, 'a raised quantity', [old('amended', 0, 3)]],
    [woocommerce, 'a refund after fulfilment that restocks', [old('shipped', 10, 3, 'completed')]],
  ] as const;
  return expectEnds(
    begun.map(([shop, name, before]) => {
      const story = SHOPIFY_STORIES[name] ?? WOO_STORIES[name];
      return { name, story, events: [placed, ...before, ...eventsOf(shop, story.steps.at(-1))] };
    }),
  );
});

(existsSync(RECORDINGS) ? test : test.skip)(
  'the deliveries recorded from a real WooCommerce shop end right',
  async () => {
    const expected = {
      ...{ C1: [7, 0], C2: [10, 3], C3: [10, 3], C4: [10, 0], C5: [10, 3], C6: [10, 2], C7: [10, 1] },
      ...{ W1: [10, 3], W3: [10, 0], W4: [10, 0], W6: [7, 0], W7: [10, 3], W8: [10, 1], W9: [10, 3], W10: [7, 0] },
      ...{
        W11: [10, 3],
        W12: [10, 3],
        W14: [10, 0],
        'W14-b': [10, 3],
        W15: [10, 0],
        W17: [10, 5],
        W18: [7, 0],
        W19: [10, 0],
      },
    };
    const skuOf = (name) => name.replace(/\d+/, '$&-k33c');
    const deliveries = readFileSync(RECORDINGS, 'utf8')
      .trim()
      .split('\n')
      .map((text) => JSON.parse(text));
    // The recording is moved to the day of the scenarios, and the scheduler runs a second after the last change.
    let receivedAt = 0;
    const events = deliveries
      .filter(({ story }) => story !== 'ping')
      .flatMap(({ headers, body }) => {
        const payload = JSON.parse(body.replaceAll('2027-01-04', '2026-03-02'));
        receivedAt = Date.parse(`${payload.date_modified_gmt}Z`) + 1000 || receivedAt;
        return eventsOf(woocommerce, [headers['x-wc-webhook-topic'], payload], { receivedAt });
      });
    const names = Object.keys(expected);
    const counts = names.map((name) => count(skuOf(name), 10, '01:00'));
    const recount = count(skuOf('W18'), 10, '2026-03-02T18:16:53Z');
    const { stock, deadLetters } = summarise(await play([...counts, recount, ...events]));
    expect(
      Object.fromEntries(names.map((name) => [name, [stock[skuOf(name)].onHand, stock[skuOf(name)].reserved]])),
    ).toEqual(expected);
    expect(deadLetters).toBe(0);
  },
);
