import type { Context, Service } from '../../domain/service';
import { mapQuantities } from '../../runtime/codec/map-quantities';
import { toUnits } from '../../runtime/codec/quantity';
import { answer } from '../../runtime/query';
import { type Handlers, relay, timer } from '../../runtime/service';
import { rowKey, scanPage } from '../../runtime/table';
import { ledgerBulk } from '../../schemas/messages/ledger';
import { type SnapshotsMessage, snapshotsInbox } from '../../schemas/messages/snapshots';
import { snapshotSkusQuery, snapshotsQuery } from '../../schemas/queries/snapshots';
import { snapshotEnds, stockSnapshots } from '../../schemas/topics/inbound';
import { measureOpen, snapshotDuration, snapshotProgress, snapshotRows, snapshotsOpen } from './metrics';
import { relocate } from './relocation';
import { routeCount, routeEnd } from './routes';
import { alertToDrift } from './sku-lists';
import { SNAPSHOT_TABLES, skusTable, snapshotKey, snapshotTable } from './tables';
import { Tracker } from './tracker';

function open(context: Context): Handlers<SnapshotsMessage> {
  const tracker = new Tracker(context);
  return {
    handle: (message) =>
      message.type === 'warehouseDrifted' ? alertToDrift(context, message) : tracker.handle(message),
    onSettings: () => tracker.surveyHeld(),
    timers: [
      timer({
        table: snapshotTable,
        // A name's rows pass through the ledger twice.
        after: [[stockSnapshots, snapshotEnds], [ledgerBulk], [ledgerBulk], [snapshotsInbox]],
        fire: (_key, snapshot) => tracker.check(snapshot),
      }),
    ],
    answers: [
      answer(snapshotsQuery, ({ snapshotId, prefix: idIsPrefix, after }) => {
        const prefix = snapshotId === null || idIsPrefix ? (snapshotId ?? '') : rowKey(snapshotId, '');
        const { page, next } = scanPage(context.rows(snapshotTable), { prefix, after });
        return { snapshots: page.map(([, snapshot]) => snapshot), next };
      }),
      answer(snapshotSkusQuery, (scope) => {
        const row = context.rows(skusTable).get(snapshotKey(scope));
        const { wouldZero = [], drift = [] } = row ? mapQuantities(skusTable.shape, row, toUnits) : {};
        return { wouldZero, drift };
      }),
    ],
    measure: () => measureOpen(context),
  };
}

export const service: Service = {
  name: 'snapshots',
  relays: [relay(stockSnapshots, routeCount), relay(snapshotEnds, routeEnd)],
  processor: { inboxes: [snapshotsInbox], tables: SNAPSHOT_TABLES, open, relocate },
  metrics: [snapshotRows, snapshotDuration],
  gauges: [snapshotsOpen, snapshotProgress],
};
