import { listStock, search, searchOrders } from '../../client/queries/search';
import { Sandbox } from '../../sandbox/sandbox';
import { at, BASE_SETTINGS } from '../support/scenario';

/** A sandbox, with the questions that the index answers. */
export async function openShop(settings = {}, options = {}) {
  const sandbox = await Sandbox.start({
    settings: { ...BASE_SETTINGS, ...settings },
    now: Date.parse(at('23:00')),
    ...options,
  });
  return shopOf(sandbox);
}

export function shopOf(sandbox: Sandbox) {
  const { connection } = sandbox;
  const stock = (filter = {}) => sandbox.run(listStock(connection, filter));
  const orders = (filter = {}) => sandbox.run(searchOrders(connection, filter));
  return {
    sandbox,
    stock,
    orders,
    send: (...events) => sandbox.send(...JSON.parse(JSON.stringify(events))),
    search: (q, limit = 10) => sandbox.run(search(connection, { q, limit })),
    skus: async (filter = {}) => (await stock(filter)).stock.map(({ sku }) => sku),
    orderIds: async (filter = {}) => (await orders(filter)).orders.map(({ orderId }) => orderId),
  };
}
