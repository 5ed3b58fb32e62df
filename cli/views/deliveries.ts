import { closeDelivery, type DeliveryRequest, rescheduleDelivery } from '../../client/admin/deliveries';
import { withConnection } from '../../client/connect';
import { allDeliveries, deliveryOf } from '../../client/queries/deliveries';
import type { Delivery, DeliverySummary } from '../../schemas/queries/delivery-views';
import type { JsonFlag } from '../options';
import { type Cell, formatTable, print, printJson, safeText } from '../output';

const UNIT_HEADINGS = ['Expected', 'Dispatched', 'Arrived', 'Incoming', 'Lost'];

export async function list({ all, json }: JsonFlag & Readonly<{ all?: boolean }>): Promise<void> {
  const found = await withConnection(allDeliveries);
  const shown = all ? found : found.filter(({ status }) => status !== 'arrived' && status !== 'closed');
  if (json) return printJson(shown);
  return print(shown.length > 0 ? summaries(shown) : `There are no ${all ? '' : 'open '}deliveries.`);
}

export async function show(deliveryId: string, { json }: JsonFlag): Promise<void> {
  const delivery = await withConnection((connection) => deliveryOf(connection, deliveryId));
  if (json) return printJson(delivery);
  const rows = delivery.lines.map((line) => [line.sku, ...unitsOf(line), remarkOn(line)]);
  return print(`${summaries([delivery])}\n\n${formatTable(['SKU', ...UNIT_HEADINGS, ''], rows)}`);
}

export function close(request: DeliveryRequest & JsonFlag): Promise<void> {
  return withConnection(async (connection) => {
    const { deliveryId, incoming } = await deliveryOf(connection, request.deliveryId);
    const closed = await closeDelivery(connection, request);
    if (request.json) return printJson(closed);
    await print(safeText(`Closed ${deliveryId}, of which ${incoming} units were still incoming.`));
  });
}

export async function reschedule(request: DeliveryRequest & JsonFlag & Readonly<{ dueAt: number }>): Promise<void> {
  const delivery = await withConnection((connection) => rescheduleDelivery(connection, request));
  if (request.json) return printJson(delivery);
  const { deliveryId, dueAt, incoming } = delivery;
  await print(safeText(`${incoming} units of ${deliveryId} are due at ${dueAt}.`));
}

function summaries(deliveries: readonly DeliverySummary[]): string {
  const rows = deliveries.map((each) => [
    each.deliveryId,
    each.status,
    each.from,
    each.to,
    each.dueAt,
    ...unitsOf(each),
  ]);
  return formatTable(['Delivery', 'Status', 'From', 'To', 'Due', ...UNIT_HEADINGS], rows);
}

function unitsOf({
  expected,
  dispatched,
  arrived,
  incoming,
  lost,
}: DeliverySummary | Delivery['lines'][number]): Cell[] {
  return [expected, dispatched, arrived, incoming, lost];
}

function remarkOn({ sameAs, noted }: Delivery['lines'][number]): string {
  if (noted) return 'only noted: it has no stock of its own';
  return sameAs === null ? '' : `booked as ${sameAs}`;
}
