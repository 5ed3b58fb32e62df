import { notFound } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { deliveryPageQuery, deliveryQuery } from '../../schemas/queries/deliveries';
import type { Delivery, DeliveryPage, DeliverySummary } from '../../schemas/queries/delivery-views';
import { allRows, inEachPartition, pagesOf } from './pages';
import { byCodePoints } from './stock';

type Reader = Pick<Connection, 'queries'>;

export const MAX_DELIVERY_PAGE = 500;

export async function deliveryOf({ queries }: Reader, deliveryId: string): Promise<Delivery> {
  const delivery = await queries.ask(deliveryQuery, deliveryId, { deliveryId });
  if (!delivery) throw notFound(`there is no delivery ${JSON.stringify(deliveryId)}, or it has expired`);
  return delivery;
}

/** One page of deliveries, in the order of their ids. */
export async function deliveryPage(
  { queries }: Reader,
  options: Readonly<{ after?: string; limit: number }>,
): Promise<DeliveryPage> {
  const { after = null, limit } = options;
  const found = (await queries.askAll(deliveryPageQuery, { after, limit: limit + 1 })).flat();
  const deliveries = found.sort(byId).slice(0, limit);
  return { deliveries, next: found.length > limit ? (deliveries.at(-1)?.deliveryId ?? null) : null };
}

/** Every delivery, the soonest first. Those with no date come last. */
export async function allDeliveries({ queries }: Reader): Promise<DeliverySummary[]> {
  const partitions = await inEachPartition(queries, deliveryPageQuery, (partition) =>
    allRows(pagesOf(queries, deliveryPageQuery, partition, ({ deliveryId }) => deliveryId)),
  );
  const due = ({ dueAt }: DeliverySummary): number => (dueAt === null ? Number.MAX_SAFE_INTEGER : Date.parse(dueAt));
  return partitions.flat().sort((a, b) => due(a) - due(b) || byId(a, b));
}

function byId(a: DeliverySummary, b: DeliverySummary): number {
  return byCodePoints(a.deliveryId, b.deliveryId);
}
