import { isDeepStrictEqual } from 'node:util';
import { type Context, raise } from '../../../domain/service';
import { sum } from '../../../domain/sum';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { type Timer, timer } from '../../../runtime/service';
import { formatTime } from '../../../runtime/wire/time';
import { ledgerBulk, ledgerLive } from '../../../schemas/messages/ledger';
import type { DeliveryFact, DeliveryMessage } from '../../../schemas/messages/ledger-deliveries';
import { stockDeliveries } from '../../../schemas/topics/deliveries';
import { stockSnapshots } from '../../../schemas/topics/inbound';
import { DAY_MS, HOUR_MS } from '../../../schemas/values';
import { sizeFault, withFact } from './facts';
import { headingOf, type Line, linesOf, outlineOf } from './lines';
import { redirected, resolverOf, underOwnSkus } from './names';
import { type DeliveryRow, deliveryTable, expiredDeliveryTable, hasIncoming, NO_PROGRESS } from './tables';

// The partition that owns a delivery's id keeps its events, and tells each of its SKUs what they add up to. So an
// event reaches the SKUs that it does not name, as when an order drops a line or is closed.

/** How long a delivery is kept after its last event, once nothing is incoming. */
const KEEP_CLOSED_DAYS = 30;
const KEEP_UNCLOSED_DAYS = 90;
const KEEP_ID_DAYS = 365;

export function onDeliveryEvent(context: Context, { deliveryId, fact }: DeliveryMessage<'deliveryEvent'>): void {
  if (context.rows(expiredDeliveryTable).get(deliveryId) !== undefined) {
    const ended = `the delivery ${deliveryId} ended over ${KEEP_CLOSED_DAYS} days ago, so this may be a repeat`;
    if (fact.type !== 'closed') context.refuse(`${ended}; give a new delivery a new id`);
    return;
  }
  const rows = context.rows(deliveryTable);
  const row = rows.get(deliveryId) ?? {
    facts: [],
    names: [],
    lines: [],
    dueAt: null,
    alertedFor: null,
    keepUntil: null,
  };
  const { facts, conflict } = withFact(row.facts, fact);
  const tooLarge = fact.type === 'closed' && row.facts.every(({ type }) => type !== 'closed') ? null : sizeFault(facts);
  const fault = tooLarge ?? conflict;
  if (fault !== null) context.refuse(fault);
  if (tooLarge !== null) return;

  const resolve = resolverOf(row.names);
  const named = new Set(fact.lines?.map(({ sku }) => resolve(sku)));
  const reachesAll = !isDeepStrictEqual(outlineOf(row.facts), outlineOf(facts));
  const linesIn = (all: DeliveryFact[]): Map<string, Line> =>
    linesOf(deliveryId, underOwnSkus(all, row.names, reachesAll ? undefined : named));
  const [before, after] = [linesIn(row.facts), linesIn(facts)];
  for (const sku of new Set([...before.keys(), ...after.keys()])) {
    const state = after.get(sku)?.state ?? null;
    // A SKU may have refused its line, so one that the event names is sent again.
    if (!named.has(sku) && isDeepStrictEqual(state, before.get(sku)?.state)) continue;
    addLine(row, sku);
    context.send(ledgerLive, sku, { type: 'deliveryLine', deliveryId, sku, state, origin: context.origin() });
  }
  rows.put(deliveryId, { ...row, facts, dueAt: headingOf(facts).dueAt, keepUntil: keepUntil(facts, context.now) });
}

function keepUntil(facts: readonly DeliveryFact[], now: number): number | null {
  const { closedAt, from } = headingOf(facts);
  if (closedAt !== null) return now + KEEP_CLOSED_DAYS * DAY_MS;
  return from !== null && facts.every(({ type }) => type === 'expected') ? null : now + KEEP_UNCLOSED_DAYS * DAY_MS;
}

export function onLineReport(context: Context, report: DeliveryMessage<'deliveryProgress' | 'deliveryRedirect'>): void {
  const { deliveryId, sku } = report;
  const rows = context.rows(deliveryTable);
  const row = rows.get(deliveryId);
  const line = row?.lines[placeOf(row, sku)];
  if (!row || line?.sku !== sku) return;
  if (report.type === 'deliveryProgress') {
    line.progress = report.progress;
    // Counts may complete a delivery long after its last event.
    if (row.keepUntil !== null) row.keepUntil = Math.max(row.keepUntil, context.now + KEEP_CLOSED_DAYS * DAY_MS);
  } else redirect(context, row, report);
  rows.put(deliveryId, row);
}

function redirect(context: Context, row: DeliveryRow, report: DeliveryMessage<'deliveryRedirect'>): void {
  const { deliveryId, sku, sameAs } = report;
  row.names = redirected(row.names, sku, sameAs);
  row.lines.splice(placeOf(row, sku), 1);
  addLine(row, sameAs);
  const state = linesOf(deliveryId, underOwnSkus(row.facts, row.names, new Set([sameAs]))).get(sameAs)?.state ?? null;
  // The name may have been taken back since, and have booked a later state.
  context.send(ledgerLive, sku, { type: 'deliveryLine', deliveryId, sku, state: null, origin: null });
  context.send(ledgerLive, sameAs, { type: 'deliveryLine', deliveryId, sku: sameAs, state, origin: null });
}

function addLine(row: DeliveryRow, sku: string): void {
  const index = placeOf(row, sku);
  if (row.lines[index]?.sku !== sku) row.lines.splice(index, 0, { sku, progress: NO_PROGRESS });
}

/** The index at which a SKU's line is, or belongs. */
function placeOf({ lines }: DeliveryRow, sku: string): number {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((lines[middle]?.sku ?? sku) < sku) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Raises `delivery_overdue`, once the receipts and counts that are queued have been booked, and expires deliveries. */
export function deliveryTimer(context: Context): Timer<unknown> {
  return timer({
    table: deliveryTable,
    after: [[stockDeliveries, stockSnapshots], [ledgerLive, ledgerBulk], [ledgerLive], [ledgerLive]],
    timeoutMs: HOUR_MS,
    fire: (deliveryId, row) => (hasIncoming(row) ? alertToOverdue : expire)(context, deliveryId, row),
  });
}

function alertToOverdue(context: Context, deliveryId: string, row: DeliveryRow): void {
  const { to } = headingOf(row.facts);
  const late = row.lines.filter(({ progress }) => progress.incoming > 0);
  const units = formatQuantity(sum(late, ({ progress }) => progress.incoming));
  const message =
    `the delivery ${deliveryId} was due in ${to} at ${formatTime(row.dueAt ?? 0)}, and ${units} of its units have ` +
    'not arrived; they are off sale until it is received or given a new date';
  raise(context, 'delivery_overdue', message, {
    warehouse: to,
    sku: late.length === 1 ? (late[0]?.sku ?? null) : null,
  });
  context.rows(deliveryTable).put(deliveryId, { ...row, alertedFor: row.dueAt });
}

function expire(context: Context, deliveryId: string, { lines }: DeliveryRow): void {
  for (const { sku } of lines) context.send(ledgerLive, sku, { type: 'deliveryExpired', deliveryId, sku });
  context.rows(deliveryTable).delete(deliveryId);
  context.rows(expiredDeliveryTable).put(deliveryId, context.now + KEEP_ID_DAYS * DAY_MS);
}
