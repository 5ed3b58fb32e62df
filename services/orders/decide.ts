/**
 * Every change to an order takes the same steps: note what it wanted of the ledger, record the new facts, work out what
 * it wants now, and send the difference. Nothing here reads a clock or does I/O. The order is changed in place, because
 * a copy would cost as much as the whole order.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Repair } from '../../schemas/messages/ledger-orders';
import { type OrdersMessage, type OrdersMessageOf, orderKey } from '../../schemas/messages/orders';
import { schedule } from './deadlines';
import { demandsOf, noDemand } from './demands';
import type { Effect } from './effect';
import { cancelEverything, recordEvent } from './facts';
import { recordLotMessage, reportToLot } from './lots';
import { type Order, openUnits, type ReservationRequest } from './order';
import { announceOutcomes, shortageOf } from './outcomes';
import { progressOf } from './progress/progress';
import { advance, fitRequests, hasShortfall, rejectShortfall, type ShortagePolicy } from './requests';

export type Answer = OrdersMessageOf<'requestAnswered'>;
export type Command =
  | Exclude<OrdersMessage, Answer>
  | Readonly<{ type: 'answers'; answers: readonly Answer[] }>
  /** The order's due time has come, and the order events that were queued by then have been read. */
  | Readonly<{ type: 'deadline' }>;
export type Conditions = Readonly<{ now: number; loggedAt: number; policy: ShortagePolicy }>;
export type Decision = Readonly<{ changed: boolean; effects: readonly Effect[] }>;

/** What the ledger writes in its entries for a change. */
type Cause = Readonly<{ occurredAt: number; repair: Repair | null }>;

export function decide(order: Order, command: Command, conditions: Conditions): Decision {
  const { now, policy } = conditions;
  const effects: Effect[] = [];
  if (command.type === 'answers') {
    takeAnswers(order, command.answers);
    // The ledger has booked what it granted, so it needs to hear nothing back.
    if (!hasShortfall(order)) {
      announceOutcomes(order, policy, effects);
      return { changed: order.lines.length > 0, effects };
    }
  }
  const told = demandsOf(order, progressOf(order));
  const wasStranded = order.stranded;
  const cause = record(order, command, conditions, effects);
  if (cause === null) return { changed: false, effects };

  let progress = progressOf(order);
  fitRequests(order, progress, policy);
  if (command.type === 'deadline' && hasShortfall(order)) {
    const short = rejectShortfall(order, progress, policy);
    progress = progressOf(order);
    fitRequests(order, progress, policy);
    if (short > 0) effects.push(shortageOf(order, short));
  }
  schedule(order, progress, now);

  const wanted = demandsOf(order, progress);
  for (const sku of told.keys()) if (!wanted.has(sku)) wanted.set(sku, noDemand(order, sku));
  for (const [sku, demand] of wanted) {
    const before = told.get(sku);
    if (before && isDeepStrictEqual(before, demand)) continue;
    effects.push({
      type: 'toLedger',
      sku,
      message: { type: 'demand', demand, first: !before && !order.lot, ...cause },
    });
  }
  announceOutcomes(order, policy, effects);
  reportToLot(order, progress, effects);
  if (order.stranded && !wasStranded) {
    const message = `order ${orderKey(order.channel, order.orderId)} has reserved ${openUnits(order)} units for 48 hours`;
    effects.push({ type: 'alert', kind: 'stranded_reservation', message, sku: null });
  }
  return { changed: true, effects };
}

/** Adds a command to the order's facts. Returns null if it says nothing new. */
function record(order: Order, command: Command, { now, loggedAt }: Conditions, effects: Effect[]): Cause | null {
  switch (command.type) {
    case 'event': {
      const { changed, faults } = recordEvent(order, command, loggedAt);
      const cause = [...command.faults, ...faults].join('; ');
      if (cause !== '') effects.push({ type: 'deadLetter', cause });
      return changed ? { occurredAt: Math.min(command.occurredAt, loggedAt), repair: null } : null;
    }
    case 'answers':
      return { occurredAt: now, repair: null };
    case 'deadline': {
      // One deadline passes. A later one that has also come waits for its own turn, and for the input before it.
      const dueAt = order.dueAt ?? order.checkedAt;
      order.checkedAt = Math.max(order.checkedAt, dueAt);
      return { occurredAt: dueAt, repair: null };
    }
    case 'release':
      if (openUnits(order) === 0) return null;
      cancelEverything(order, `release ${command.commandId}`, now);
      return { occurredAt: now, repair: command.repair };
    default:
      return recordLotMessage(order, command, effects) ? { occurredAt: loggedAt, repair: null } : null;
  }
}

function takeAnswers(order: Order, answers: readonly Answer[]): void {
  // Ids count up from zero, so an array serves as their index.
  const byId = new Array<ReservationRequest | undefined>(order.nextRequest);
  for (const { requests } of order.lines) for (const request of requests) byId[request.id] = request;
  for (const { request: id, answer } of answers) {
    const request = byId[id];
    if (request) advance(request, answer);
  }
}
