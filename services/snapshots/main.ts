import type { Context, Service } from '../../domain/service';
import { answer } from '../../runtime/query';
import { type Handlers, relay, timer } from '../../runtime/service';
import { rowKey } from '../../runtime/table';
import { ledgerBulk } from '../../schemas/messages/ledger';
import { type SnapshotsMessage, snapshotsInbox } from '../../schemas/messages/snapshots';
import { snapshotsQuery } from '../../schemas/queries/snapshots';
import { snapshotEnds, stockSnapshots } from '../../schemas/topics/inbound';
import { measureOpen, snapshotDuration, snapshotProgress, snapshotRows, snapshotsOpen } from './metrics';
import { relocate } from './relocation';
import { routeCount, routeEnd } from './routes';
import { familyTable, openTable, snapshotTable } from './tables';
import { Tracker } from './tracker';

const PAGE_ROWS = 1000;

function open(context: Context): Handlers<SnapshotsMessage> {
  const tracker = new Tracker(context);
  return {
    handle: (message) => tracker.handle(message),
    timers: [
      timer({
        table: snapshotTable,
        after: [[stockSnapshots, snapshotEnds], [ledgerBulk], [snapshotsInbox]],
        fire: (_key, snapshot) => tracker.check(snapshot),
      }),
    ],
    answers: [
      answer(snapshotsQuery, ({ snapshotId, after }) => {
        const prefix = snapshotId === null ? '' : rowKey(snapshotId, '');
        const page = context.rows(snapshotTable).scan({ prefix, after, limit: PAGE_ROWS });
        return { snapshots: page.map(([, snapshot]) => snapshot), next: page[PAGE_ROWS - 1]?.[0] ?? null };
      }),
    ],
    measure: () => measureOpen(context),
  };
}

export const service: Service = {
  name: 'snapshots',
  relays: [relay(stockSnapshots, routeCount), relay(snapshotEnds, routeEnd)],
  processor: { inboxes: [snapshotsInbox], tables: [snapshotTable, familyTable, openTable], open, relocate },
  metrics: [snapshotRows, snapshotDuration],
  gauges: [snapshotsOpen, snapshotProgress],
};
