import { unitsOf } from '../../../domain/sum';
import { auctionsInbox } from '../../../schemas/messages/auctions';
import type { OrderMessage } from '../../../schemas/messages/ledger-orders';
import { orderKey, ordersInbox } from '../../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../../schemas/values';
import { noteOpenUnits } from '../feeds/falls';
import type { Ledger } from '../ledger';
import { ownId } from '../names/holder';
import { addReservedFor, type Part, positionAt } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { type Booking, bookingFor, releaseUnits, upToDate } from './booking';
import type { Requests } from './requests';
import { getHold, getReservation, putHold, putReservation } from './reservation';
import { tellWhereReserved } from './routing';

type HoldMessage = OrderMessage<'holdAssets' | 'releaseAssets' | 'adoptHold' | 'handBack'>;

/** The assets of lots. They pass between a hold and an order with no entry, so they are never free in between. */
export function onHold(ledger: Ledger, requests: Requests, sku: Sku, message: HoldMessage): void {
  const { context } = ledger;
  const holder = { sku: sku.name, channel: AUCTION_CHANNEL, orderId: message.holdId, request: null };
  const lot = bookingFor(ledger, sku, holder, context.loggedAt, true);
  const held = getHold(lot);

  if (message.type === 'holdAssets') {
    const request = {
      ...holder,
      units: message.quantity,
      occurredAt: context.loggedAt,
      groupSince: message.groupSince,
      group: 0,
    };
    if (!held && sku.row.definition) {
      context.sendTo(auctionsInbox, 0, {
        type: 'assetsAnswer',
        holdId: message.holdId,
        sku: sku.name,
        held: false,
        defined: true,
      });
      return;
    }
    if (held) requests.tell(request, 'reserved');
    if (held || requests.submit(lot, null, request, 'parked', false) === 'granted')
      requests.groups.set(request, [{ group: 0, units: request.units }]);
    return;
  }
  requests.groups.clear(holder);
  if (message.type === 'releaseAssets') {
    requests.withdraw(holder);
    releaseUnits(lot, upToDate(lot, held ?? []), Infinity);
    if (held) putHold(lot, []);
    return;
  }

  const { orderId } = message;
  const order = bookingFor(ledger, sku, { channel: AUCTION_CHANNEL, orderId }, context.loggedAt);
  const row = getReservation(order);
  if (message.type === 'adoptHold') {
    row.held.push(...pass(lot, order, held ?? []));
    noteOpenUnits(ledger, sku, row.placedAt, unitsOf(held ?? []));
    if (held) putHold(lot, []);
    tellWhereReserved(order, row);
  } else {
    noteOpenUnits(ledger, sku, row.placedAt, -unitsOf(row.held));
    if (row.held.length > 0) putHold(lot, pass(order, lot, row.held.splice(0)));
    const id = ownId(orderId);
    context.send(ordersInbox, orderKey(AUCTION_CHANNEL, id), { type: 'handedBack', orderId: id });
  }
  putReservation(order, row);
}

function pass(from: Booking, to: Booking, held: Part[]): Part[] {
  const parts = upToDate(from, held);
  for (const { position, units } of from.ledger.context.formatLevel >= 2 ? parts : []) {
    addReservedFor(positionAt(from.sku.row, position), from.channel, -units);
    addReservedFor(positionAt(from.sku.row, position), to.channel, units);
  }
  return parts;
}
