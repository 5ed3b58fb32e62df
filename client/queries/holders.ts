import { wrongUsage } from '../../runtime/errors';
import { mergedFromQuery, stockQuery } from '../../schemas/queries/ledger';
import type { Holder, Holders } from '../../schemas/queries/order-views';
import { holderPageQuery } from '../../schemas/queries/orders';
import type { Reader } from './changelog';
import { inEachPartition, linkedPages } from './pages';
import { stockedAs } from './stock';

type Asker = Pick<Reader, 'queries'>;

/** The open orders that reserve a SKU, the newest first. It reads every open order. */
export async function listHolders(
  { queries }: Asker,
  { sku, limit }: Readonly<{ sku: string; limit: number }>,
): Promise<Holders> {
  const skus = await namesOf({ queries }, sku);
  const found: Holder[] = [];
  await inEachPartition(queries, holderPageQuery, async (partition) => {
    for await (const page of linkedPages((after) => queries.askPartition(holderPageQuery, partition, { skus, after })))
      found.push(...page.orders);
  });
  found.sort((a, b) => (b.placedAt ?? '').localeCompare(a.placedAt ?? '') || a.orderId.localeCompare(b.orderId));
  return { orders: found.slice(0, limit), total: found.length };
}

/** An order from before a rename knows its goods by their former name. */
async function namesOf({ queries }: Asker, code: string): Promise<string[]> {
  const holder = await stockedAs({ queries }, code);
  const definition = (await queries.ask(stockQuery, holder, { sku: holder }))?.definition;
  if (definition?.type === 'kit') {
    const parts = definition.parts.map((part) => JSON.stringify(part.sku)).join(', ');
    throw wrongUsage(`${JSON.stringify(holder)} is a kit, so orders reserve its parts: ${parts}`);
  }
  const names = new Set([holder]);
  for (const sku of names) {
    for (const former of await queries.ask(mergedFromQuery, sku, { sku }))
      if ((await stockedAs({ queries }, former)) === holder) names.add(former);
  }
  return [...names];
}
