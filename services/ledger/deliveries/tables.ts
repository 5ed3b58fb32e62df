import { type Infer, identifier, list, oneOf, optional, record, time } from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import {
  deliveryFact,
  type LineProgress,
  lineProgress,
  lineState,
  movedUnitsFields,
} from '../../../schemas/messages/ledger-deliveries';
import { DAY_MS } from '../../../schemas/values';

/** Incoming units go off sale this long after they were due. */
export const OVERDUE_AFTER_MS = DAY_MS;

export const NO_PROGRESS: LineProgress = { incoming: 0, arrived: 0, lost: 0, noted: false };

const deliveryShape = record('Delivery', {
  facts: list(deliveryFact),
  /** The events' SKUs that have turned out to be other names, each with the SKU that books it. */
  names: list(record('DeliveryName', { sku: identifier, sameAs: identifier })),
  /** Each SKU that books a line, in order, and what it last reported. */
  lines: list(record('ReportedLine', { sku: identifier, progress: lineProgress })),
  dueAt: optional(time),
  /** The due time for which `delivery_overdue` has been raised. */
  alertedFor: optional(time),
  /** When it expires, unless something is still incoming. Null for a transfer that is yet to leave. */
  keepUntil: optional(time),
});
export type DeliveryRow = Infer<typeof deliveryShape>;

export function hasIncoming({ lines }: DeliveryRow): boolean {
  return lines.some(({ progress }) => progress.incoming > 0);
}

/** By delivery id. */
export const deliveryTable = table('delivery', deliveryShape, {
  dueAt(row): number | null {
    if (!hasIncoming(row)) return row.keepUntil;
    return row.dueAt === null || row.dueAt === row.alertedFor ? null : row.dueAt + OVERDUE_AFTER_MS;
  },
});

/** The ids of deliveries that have expired, so that their events are not booked a second time. */
export const expiredDeliveryTable = table('expired_delivery', time, { expiresAt: (expiresAt) => expiresAt });

/** `count` is an arrival that a count has shown. A departure's units are positive too. */
const deliveryMovement = record('DeliveryMovement', {
  kind: oneOf('departure', 'receipt', 'count'),
  ...movedUnitsFields,
});
export type DeliveryMovement = Infer<typeof deliveryMovement>;

const bookedLine = record('BookedLine', {
  state: lineState,
  movements: list(deliveryMovement),
  /** As last reported to the delivery. */
  progress: optional(lineProgress),
});
export type BookedLine = Infer<typeof bookedLine>;

/** By SKU: its line of each delivery, and when one of them next comes a day nearer. */
export const skuDeliveriesTable = table(
  'sku_deliveries',
  record('SkuDeliveries', { lines: list(bookedLine), reviewAt: optional(time) }),
  { dueAt: ({ reviewAt }) => reviewAt },
);

export const DELIVERY_TABLES = [deliveryTable, expiredDeliveryTable, skuDeliveriesTable];
