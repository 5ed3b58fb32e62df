import type { StandIn } from '../../../sandbox/stand-in/stand-in';
import { woocommerceStandIn } from '../../stand-ins/woocommerce';
import { MINUTE } from '../market';
import { oneMarket } from '../one-market';
import { askRealShop, isRealShop, Recording } from './recording';

const LISTS = ['/orders?status=any', '/orders?status=trash', '/products?status=any', '/taxes?order=asc'];

/** Gives each test of a `describe` a market whose shop is the real one, or its recording, and a seller who uses it. */
export function realShop() {
  let recording: Recording;
  /** Every request by which the connector changed the shop, with the shop's answer. */
  const writes = [];
  const standIn: StandIn = {
    ...woocommerceStandIn,
    serve:
      () =>
      ({ method, url, body }) => {
        const path = url.pathname.replace('/wp-json/wc/v3', '');
        const answer = recording.exchange(method, path + url.search, body);
        if (method !== 'GET') writes.push({ path, sent: JSON.parse(body), answer: answer.json });
        return answer;
      },
  };
  const story = oneMarket(() => standIn);

  function call(method: string, path: string, json?: object) {
    const answer = recording.exchange(method, path, json ? JSON.stringify(json) : null);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.json.message}`);
    return answer.json;
  }

  let isOurs = false;
  beforeAll(() => {
    isOurs = isRealShop && LISTS.every((list) => askRealShop('GET', list).json.length === 0);
    if (isRealShop && !isOurs) throw new Error('the shop must have no products, orders or tax rates');
  });
  beforeEach(() => {
    recording = new Recording(expect.getState().currentTestName);
    story.market.clock.wallMs = recording.startedAt;
    writes.length = 0;
  });
  afterEach(() => {
    if (!isOurs) return expect(recording.unsentWrites).toEqual([]);
    recording.save();
    for (const list of LISTS) {
      const ids = askRealShop('GET', `${list}&per_page=100`).json.map(({ id }) => id);
      askRealShop('POST', `${list.split('?')[0]}/batch`, JSON.stringify({ delete: ids }));
    }
  });

  const seller = {
    call,
    writes,
    list: (sku: string, stock_quantity: number, more = {}, path = '/products') =>
      call('POST', path, { name: `A ${sku}`, sku, regular_price: '5', manage_stock: true, stock_quantity, ...more }),
    /** An order is paid by card unless it says otherwise. */
    sell(lines, more: object = { set_paid: true }) {
      const line_items = lines.map(([{ id, parent_id }, quantity]) =>
        parent_id ? { product_id: parent_id, variation_id: id, quantity } : { product_id: id, quantity },
      );
      return call('POST', '/orders', { line_items, payment_method: 'card', ...more });
    },
    change: (order, json: object) => call('PUT', `/orders/${order.id}`, json),
    order: ({ id }) => call('GET', `/orders/${id}`),
    quantities: (...products) =>
      products.map(({ id }) => call('GET', `/products/${id}?_fields=stock_quantity`).stock_quantity),
    /** Lets the connector finish all that it has to do, so that a replay does not depend on how fast it is. */
    settle: () => story.market.clock.advance(MINUTE / 2),
    async start(stock: Record<string, number>) {
      await story.market.apply();
      await story.market.count(stock, MINUTE);
      await story.market.startConnectors();
      await seller.settle();
    },
    /** The shop sells units that went at the till while it could not be told. */
    async oversell(product, units: number, sell: () => unknown) {
      await story.market.stopConnectors();
      await story.market.sellAtTill(product.sku, units);
      const order = sell();
      await story.market.startConnectors();
      await seller.settle();
      return order;
    },
    async levels(sku: string) {
      const { onHand, reserved } = await story.market.stock(sku);
      return { onHand, reserved };
    },
  };
  return { story, seller };
}
