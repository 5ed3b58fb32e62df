import { sumUnits } from '../../domain/sum';
import { formatTime } from '../../runtime/wire/time';
import { orderKey } from '../../schemas/messages/orders';
import { orderQuery } from '../../schemas/queries/orders';
import { listOrders } from '../queries/orders';
import { type Check, type Finding, MAX_FINDINGS } from './finding';
import { raisedAlerts } from './raised-alerts';

const ORDERS_AT_ONCE = 50;

/** One clears when its channel reports the line cancelled or shipped. Some never do, so the newest come first. */
export const linesToCancel: Check = async (connection) => {
  const { cancellations } = await raisedAlerts(connection);
  const asked = [...cancellations].reverse();
  const findings: Finding[] = [];
  for (let from = 0; from < asked.length && findings.length <= MAX_FINDINGS; from += ORDERS_AT_ONCE) {
    const checks = asked.slice(from, from + ORDERS_AT_ONCE).map(async ([key, cancellation]): Promise<Finding[]> => {
      const { channel, orderId, sku, message, raisedAt } = cancellation;
      const subject = orderKey(channel, orderId);
      const order = await connection.queries.ask(orderQuery, subject, { channel, orderId });
      const size = sumUnits(order?.lines ?? [], (line) => (line.sku === sku ? line.toRefund : 0));
      // It need not be asked after again, because a later rejection raises an alert of its own.
      if (size === 0 && cancellations.get(key) === cancellation) cancellations.delete(key);
      if (size === 0) return [];
      const remedy = `Cancel and refund it in ${channel}'s own pages.`;
      const about = { channel, orderId, sku };
      return [{ key: [key], episode: '', subject, message, remedy, since: formatTime(raisedAt), size, about }];
    });
    findings.push(...(await Promise.all(checks)).flat());
  }
  return findings;
};

/** Those of the oldest orders first. */
export const linesInDoubt: Check = async (connection) => {
  const { orders } = await listOrders(connection, { only: 'doubted', limit: MAX_FINDINGS + 1 });
  return orders
    .sort((a, b) => (a.placedAt ?? '').localeCompare(b.placedAt ?? ''))
    .flatMap(({ channel, orderId, placedAt, doubted }) =>
      doubted.map(({ lineId, sku, quantity }) => ({
        key: [channel, orderId, lineId],
        episode: '',
        subject: orderKey(channel, orderId),
        message: `line ${lineId} wants ${quantity} of ${sku}, which may or may not be on the shelf`,
        remedy: 'Look, and then keep the line or reject it.',
        since: placedAt,
        size: quantity,
        about: { channel, orderId, lineId, sku },
      })),
    );
};
