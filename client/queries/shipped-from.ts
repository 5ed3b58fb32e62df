import { StocklineError } from '../../runtime/errors';
import { shippedFromQuery } from '../../schemas/queries/ledger';
import type { OrderLineView, OrderView } from '../../schemas/queries/order-views';
import type { Reader } from './changelog';

/** An order's page is polled, and may have thousands of lines. */
const MAX_ASKED_SKUS = 100;

/**
 * An order learns a line's warehouse from its reservation, so one that shipped before it was reserved knows none. The
 * ledger has booked the shipment somewhere, and is asked where.
 */
export async function withShippedFrom({ queries }: Pick<Reader, 'queries'>, order: OrderView): Promise<OrderView> {
  const { channel, orderId } = order;
  const unplaced = (line: OrderLineView): string[] =>
    line.shipped > 0 && line.warehouses.length === 0 ? (line.parts ?? [line]).map(({ sku }) => sku) : [];
  const skus = [...new Set(order.lines.flatMap(unplaced))].slice(0, MAX_ASKED_SKUS);
  try {
    const answers = skus.map(
      async (sku) => [sku, await queries.ask(shippedFromQuery, sku, { sku, channel, orderId })] as const,
    );
    const booked = new Map(await Promise.all(answers));
    const lines = order.lines.map((line) => {
      const names = new Set([...line.warehouses, ...unplaced(line).flatMap((sku) => booked.get(sku) ?? [])]);
      return { ...line, warehouses: [...names].sort() };
    });
    return { ...order, lines };
  } catch (error) {
    // The order is still worth showing while the ledger is down.
    if (error instanceof StocklineError) return order;
    throw error;
  }
}
