/**
 * Every change to an order takes three steps: `begin` notes what it wanted of the ledger, `record` adds the new facts,
 * and `conclude` works out what it wants now and sends the difference. Nothing here reads a clock or does I/O. The order
 * is changed in place, because a copy would cost as much as the whole order.
 */

import type { Repair } from '../../schemas/messages/ledger-orders';
import type { OrderEventMessage, OrdersMessage, OrdersMessageOf } from '../../schemas/messages/orders';
import { type Answer, takeAnswers } from './answers';
import { schedule } from './deadlines';
import { changedDemands, type Demands, demandsOf } from './demands';
import type { Effect } from './effect';
import { cancelEverything, recordEvent } from './facts/events';
import { updateGroups } from './group';
import { partOf, sharedTerms, skusAffected } from './large-orders';
import { recordLotMessage, reportToLot } from './lots';
import { completeMerges, recordReplacement, releaseMergedIfShort, takingOver } from './merges';
import type { Order, ReservationRequest } from './order';
import { endLookUp, takeLookUp, waitForNames } from './other-names';
import { announceOutcomes, shortageOf, strandedAlert, unnamedLineAlerts } from './outcomes';
import { type Progress, progressOf } from './progress/progress';
import { announceRejections, noteRefunds, type Rejections, rejectionsOf } from './rejections';
import {
  fitRequests,
  hasShortfall,
  keepUnshipped,
  reject,
  resolveDoubt,
  type ShortagePolicy,
  takeShortfall,
} from './requests';
import { moveTo, route } from './routing';
import { openUnits, placedAt } from './status';

export type Command =
  | Exclude<OrdersMessage, Answer | OrdersMessageOf<'unmatched'>>
  | Readonly<{ type: 'answers'; answers: readonly Answer[] }>
  /** The order's due time has come, and the order events that were queued by then have been read. */
  | Readonly<{ type: 'deadline' }>;
export type Conditions = Readonly<{ now: number; loggedAt: number; policy: ShortagePolicy; formatLevel: number }>;

/** What the ledger writes in its entries for a change. */
type Cause = Readonly<{ occurredAt: number; repair: Repair | null }>;

export type Change = {
  readonly order: Order;
  /** If set, only these SKUs' lines are worked out, as long as the order's shared terms stay as they were. */
  readonly only: Readonly<{ skus: ReadonlySet<string>; terms: string }> | null;
  /** What the ledger was last told, or null if that is not known. */
  readonly told: Demands | null;
  readonly before: Progress;
  readonly rejections: Rejections;
  readonly effects: Effect[];
  /** Null as long as nothing new has been recorded. */
  cause: Cause | null;
  /** A deadline rejects whatever is short by then, and a person certain requests. */
  toReject: 'shortfall' | ReservationRequest[] | null;
};

/** Applies one command, and returns what is to be done for it. `changed` says whether the order must be stored. */
export function decide(
  order: Order,
  command: Command,
  conditions: Conditions,
): { changed: boolean; effects: Effect[] } {
  if (command.type === 'answers' && !needsReply(order, command.answers)) {
    takeAnswers(order, command.answers);
    // The ledger has booked what it granted, so it needs to hear nothing back.
    if (!hasShortfall(order))
      return {
        changed: order.lines.length > 0,
        effects: [...route(order), ...announceOutcomes(order, conditions.policy)],
      };
    return decide(order, { type: 'answers', answers: [] }, conditions);
  }
  const change = begin(order, command.type === 'event' ? skusAffected(order, command) : null);
  record(change, command, conditions);
  conclude(change, conditions);
  return { changed: change.cause !== null, effects: change.effects };
}

export function begin(order: Order, skus: ReadonlySet<string> | null = null): Change {
  const progress = progressOf(order, partOf(order, skus));
  if (skus && progress.shippedEverything) return begin(order);
  const only = skus && { skus, terms: sharedTerms(order) };
  return {
    order,
    only,
    told: demandsOf(order, progress),
    before: progress,
    rejections: rejectionsOf(progress),
    effects: [],
    cause: null,
    toReject: null,
  };
}

export function record(change: Change, command: Command, { now, loggedAt, formatLevel }: Conditions): void {
  const { order, effects } = change;
  const changedAt = (occurredAt: number, repair: Repair | null = null): void => {
    change.cause = { occurredAt, repair };
  };
  switch (command.type) {
    case 'event':
      if (formatLevel >= 2 && waitForNames(order, command, effects)) changedAt(now);
      else takeEvent(change, command, loggedAt, effects);
      return;
    case 'lookedUp':
      takeLookUp(order, command.sku, command.goods);
      changedAt(now);
      endLookUp(order, (event) => takeWaitingEvent(change, event, loggedAt));
      return;
    case 'answers':
      takeAnswers(order, command.answers);
      // The ledger remembers an order for longer than this service does.
      if (order.lines.length + order.updates.length + order.states.length === 0) return;
      // What an answer makes it ask for, such as a kit's parts, dates from the order, so that later picks count for it.
      changedAt(placedAt(order) ?? now);
      return;
    case 'deadline':
      // One deadline passes. A later one that has also come waits for its own turn, and for the input before it.
      changedAt(order.dueAt ?? order.checkedAt);
      order.checkedAt = Math.max(order.checkedAt, order.dueAt ?? order.checkedAt);
      change.toReject = 'shortfall';
      return;
    case 'release':
      if (openUnits(order) === 0) return;
      cancelEverything(order, command.commandId, now);
      changedAt(now, command.repair);
      return;
    case 'resolveDoubt': {
      const resolved = resolveDoubt(order, command, now);
      if (command.verdict === 'reject') change.toReject = resolved;
      if (resolved.length > 0) changedAt(now, command.repair);
      return;
    }
    case 'replaced':
      recordReplacement(order, command);
      changedAt(command.occurredAt);
      return;
    default:
      if (recordLotMessage(order, command, effects)) changedAt(loggedAt);
  }
}

export function conclude(change: Change, conditions: Conditions): void {
  const { order, only, told, effects, cause, toReject } = change;
  if (cause === null) return;
  const { now, loggedAt, policy } = conditions;
  const wasStranded = order.stranded;
  let progress = progressOf(order, partOf(order, only?.skus ?? null));
  // A part of the order cannot tell whether a shipment with no lines was about everything.
  const mustWiden = only !== null && progress.shippedEverything;
  if (!mustWiden) fitRequests(order, progress, policy);
  if (order.states.length > 0) keepUnshipped(change.before, progress);
  const rejected = toReject === 'shortfall' ? takeShortfall(order) : (toReject ?? []);
  if (rejected.length > 0) {
    reject(order, progress, policy, rejected);
    progress = progressOf(order);
    fitRequests(order, progress, policy);
    // A line in doubt was counted as a conflict when it was backordered.
    effects.push(shortageOf(order, toReject === 'shortfall' ? rejected.length : 0));
  }
  releaseMergedIfShort(order, effects);
  updateGroups(order, policy, loggedAt);
  completeMerges(order, effects);
  schedule(order, progress, now);
  if (only && (mustWiden || only.terms !== sharedTerms(order))) {
    // The other SKUs are affected after all. What the ledger was told of them was not noted, so it is told again.
    conclude({ ...change, only: null, told: null }, conditions);
    return;
  }

  const { occurredAt, repair } = cause;
  for (const demand of changedDemands(order, told, demandsOf(order, progress))) {
    const first = told !== null && !told.has(demand.sku) && !order.lot;
    effects.push({ type: 'toLedger', sku: demand.sku, message: { type: 'demand', demand, first, occurredAt, repair } });
  }
  effects.push(
    ...route(order),
    ...announceOutcomes(order, policy),
    ...announceRejections(order, progress, change.rejections),
  );
  reportToLot(order, progress, effects);
  if (order.stranded && !wasStranded) effects.push(strandedAlert(order));
}

/** Whether the ledger must hear what the order makes of these answers. */
function needsReply(order: Order, answers: readonly Answer[]): boolean {
  return (
    order.groupSince !== null ||
    takingOver(order).length > 0 ||
    hasShortfall(order) ||
    answers.some(({ type }) => type === 'defined' || type === 'redefined')
  );
}

function takeEvent(change: Change, event: OrderEventMessage, loggedAt: number, effects: Effect[]): void {
  const { order } = change;
  const [standing, warehouse] = [order.states.at(-1)?.digest, order.warehouse?.name];
  if (recordEvent(order, event, loggedAt, effects)) {
    change.cause = { occurredAt: Math.min(event.occurredAt, loggedAt), repair: null };
  }
  if (order.warehouse && order.warehouse.name !== warehouse) effects.push(...moveTo(order, order.warehouse.name));
  if (order.states.at(-1)?.digest === standing) return;
  noteRefunds(order, change.rejections);
  effects.push(...unnamedLineAlerts(order));
}

/** A dead letter holds the message that is being handled, so an event with faults is sent round once more. */
function takeWaitingEvent(change: Change, event: OrderEventMessage, loggedAt: number): void {
  const effects: Effect[] = [];
  takeEvent(change, event, loggedAt, effects);
  const again: Effect = { type: 'toOrder', message: { ...event, type: 'event' } };
  change.effects.push(...effects.map((effect) => (effect.type === 'deadLetter' ? again : effect)));
}
