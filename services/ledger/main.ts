import type { Context, Service } from '../../domain/service';
import type { Handlers } from '../../runtime/service';
import { type LedgerMessage, ledgerBulk, ledgerLive } from '../../schemas/messages/ledger';
import { stockAnswers } from './answers';
import { onLatency, onSettings, salesTimer } from './availability/buffer-upkeep';
import { onRepublish, republishedTable } from './availability/republish';
import { MEMBERSHIP_TABLES } from './complete-snapshots/membership';
import { onCompleteSnapshot } from './complete-snapshots/omissions';
import { driftTable } from './counts/drift';
import { MEMORY_TABLES } from './counts/movement-memory';
import { onCount, onIncrement, onManualAdjust, onManualCount } from './counts/stock-events';
import { deliveryTimer, onDeliveryEvent, onLineReport } from './deliveries/register';
import {
  incomingTimer,
  onDeliveryExpired,
  onDeliveryLine,
  redefineDeliveries,
  reviewDeliveries,
} from './deliveries/sku-deliveries';
import { DELIVERY_TABLES } from './deliveries/tables';
import { deliveryAnswers } from './deliveries/views';
import { feedVerdictTable, mismatchAnswer, onFeedEvidence } from './feeds/mismatch';
import { pickLogTable } from './feeds/pick-log';
import { onWarehouseReported } from './feeds/silent-warehouses';
import { type OnRedefined, onCatalogued } from './kits/catalogued';
import { kitsByPartTable, subscriptionTable } from './kits/parts';
import { onSubscription } from './kits/subscribers';
import { Ledger, sellingTable } from './ledger';
import { measureStock, STOCK_GAUGES } from './metrics';
import { forward } from './names/forwarding';
import { giveUpStock } from './names/give-up';
import { onHandover } from './names/merge';
import { NAME_TABLES } from './names/tables';
import { previewAnswers } from './previews/answers';
import { onLookUp } from './reservations/defined-skus';
import { backfillTimer, tellMovedOrders } from './reservations/moved-reservations';
import { QUEUE_TABLES } from './reservations/queue';
import { holdTable, reservationTable, unassignedTable } from './reservations/reservation';
import { backfillTable, listedTable } from './reservations/reservation-list';
import { Reservations } from './reservations/reservations';
import { tellRedefined, toldOrderTable } from './reservations/told-orders';
import { findMissingRows } from './restore/missing-rows';
import { relocate } from './restore/relocation';
import { upkeepAnswers } from './sku-upkeep/answers';
import { skuTable } from './stock/sku';
import { totalsTable } from './stock/totals';
import { Sweeper } from './sweeps/sweeper';
import { sweepTable } from './sweeps/sweeps';
import { onUndoSnapshot } from './undo/undo';
import { stockHealth } from './views';

const tables = [
  skuTable,
  totalsTable,
  driftTable,
  sellingTable,
  sweepTable,
  republishedTable,
  ...MEMORY_TABLES,
  ...MEMBERSHIP_TABLES,
  reservationTable,
  holdTable,
  unassignedTable,
  listedTable,
  toldOrderTable,
  backfillTable,
  ...QUEUE_TABLES,
  pickLogTable,
  feedVerdictTable,
  subscriptionTable,
  kitsByPartTable,
  ...NAME_TABLES,
  ...DELIVERY_TABLES,
];

function open(context: Context): Handlers<LedgerMessage> {
  const ledger = new Ledger(context);
  const reservations = new Reservations(ledger);
  const sweeper = new Sweeper(ledger);
  const onRedefined: OnRedefined = (sku, before) => {
    // This comes first, so that a name hands over nothing that its deliveries will book again.
    redefineDeliveries(ledger, sku);
    if (before) tellRedefined(ledger, sku);
    reservations.followDefinition(sku);
    giveUpStock(ledger, reservations.requests, sku);
    ledger.stockChanged(sku);
    // This comes last, so that a renamed SKU's stock reaches its new name before the question of what that has.
    ledger.subscriptions.update(sku, before);
  };
  const dispatch: Handlers<LedgerMessage>['handle'] = (message) => {
    switch (message.type) {
      case 'count':
      case 'countByName':
        return onCount(ledger, message);
      case 'increment':
      case 'incrementByName':
        return onIncrement(ledger, message);
      case 'catalogued':
        return onCatalogued(ledger, message, onRedefined);
      case 'channelLatency':
        return onLatency(ledger, message);
      case 'surveySnapshot':
      case 'applySnapshot':
        return onCompleteSnapshot(ledger, message);
      case 'undoSnapshot':
        return onUndoSnapshot(ledger, message);
      case 'manualAdjust':
        return onManualAdjust(ledger, message);
      case 'manualCount':
        return onManualCount(ledger, message);
      case 'republish':
        return onRepublish(ledger, message);
      case 'warehouseReported':
        return onWarehouseReported(ledger, message.warehouse);
      case 'feedEvidence':
        return onFeedEvidence(ledger.context, message.warehouse, message.evidence);
      case 'subscribe':
      case 'unsubscribe':
        return onSubscription(ledger.open(message.sku, 'never'), message);
      case 'partChanged':
        return ledger.subscriptions.onPartChanged(message);
      case 'handover':
        return onHandover(ledger, reservations, message);
      case 'lookUp':
        return onLookUp(ledger, message);
      case 'deliveryEvent':
        return onDeliveryEvent(context, message);
      case 'deliveryProgress':
      case 'deliveryRedirect':
        return onLineReport(context, message);
      case 'deliveryLine':
        return onDeliveryLine(ledger, message);
      case 'deliveryExpired':
        return onDeliveryExpired(ledger, message);
      default:
        return reservations.handle(message);
    }
  };
  const followStock = (): void => {
    if (ledger.recounted.size > 0) for (const sku of ledger.recounted) reviewDeliveries(ledger, sku);
    for (let sku = ledger.changedStock.pop(); sku; sku = ledger.changedStock.pop()) reservations.followStock(sku);
  };
  return {
    handle(message): void {
      if (forward(ledger, message)) return;
      if ('origin' in message && message.origin) context.forwardedFrom(message.origin);
      dispatch(message);
      followStock();
    },
    finish(): void {
      // Sweeps change stock too.
      followStock();
      reservations.requests.groups.unblock();
      tellMovedOrders(ledger);
      sweeper.endBatch();
      ledger.finish();
    },
    onSettings: () => onSettings(ledger),
    timers: [
      reservations.requests.timer(),
      ledger.drift.timer(),
      salesTimer(ledger),
      sweeper.timer(),
      backfillTimer(ledger),
      incomingTimer(ledger),
      deliveryTimer(context),
      ledger.subscriptions.timer(),
    ],
    answers: [
      ...stockAnswers(ledger),
      ...previewAnswers(ledger),
      ...upkeepAnswers(ledger),
      ...deliveryAnswers(context),
      mismatchAnswer(context),
    ],
    measure: () => measureStock(stockHealth(ledger)),
  };
}

export const service: Service = {
  name: 'ledger',
  processor: { inboxes: [ledgerLive, ledgerBulk], tables, open, relocate, findMissingRows },
  gauges: STOCK_GAUGES,
};
