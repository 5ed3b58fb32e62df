import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { orderKey } from '../../schemas/messages/orders';
import { type Alert, alerts } from '../../schemas/topics/outbound';
import { topicFold } from '../topics/topic-fold';

type Raised = Pick<Alert, 'id' | 'raisedAt'>;
export type Cancellation = Pick<Alert, 'raisedAt' | 'message'> &
  Readonly<Record<'channel' | 'orderId' | 'sku', string>>;

type RaisedAlerts = Readonly<{
  /** The newest alert of each SKU, and of each channel. Each is raised once for each time that it goes wrong. */
  oversold: Map<string, Raised>;
  stale: Map<string, Raised>;
  /** The lines that a connector could not cancel itself. Only its alert knows of that. */
  cancellations: Map<string, Cancellation>;
}>;

/** What present state cannot say: since when something is wrong, and whether it has been right in between. */
export const raisedAlerts = topicFold<Connection, RaisedAlerts>({
  topics: [alerts.name],
  empty: () => ({ oversold: new Map(), stale: new Map(), cancellations: new Map() }),
  async add(raised, records, _topic, { wire }): Promise<void> {
    const decoder = wire.decoder(alerts);
    await decoder.prepare(records);
    for (const record of records) {
      try {
        note(raised, decoder.decode(record));
      } catch (error) {
        if (!hasCode(error, 'bad_record')) throw error;
      }
    }
  },
});

function note(raised: RaisedAlerts, { id, kind, raisedAt, message, sku, channel, orderId }: Alert): void {
  if (kind === 'channel_stale' && channel !== null) raised.stale.set(channel, { id, raisedAt });
  if (kind !== 'oversold' || sku === null) return;
  if (channel === null || orderId === null) raised.oversold.set(sku, { id, raisedAt });
  else
    raised.cancellations.set(JSON.stringify([orderKey(channel, orderId), sku]), {
      raisedAt,
      message,
      channel,
      orderId,
      sku,
    });
}
