/** What becomes of a line that is not yet reserved for real, when the catalogue changes or a first count comes. */
import { type Definition, partsOf } from '../../schemas/messages/definition';
import { define, eachPartRequest, forgetDefinition } from './kits';
import { type Line, type Order, type PartRequest, type ReservationRequest, UNANSWERED } from './order';
import { isUndecided } from './request-states';

function isUncounted({ state, counted }: PartRequest): boolean {
  return state === 'unmatched' && !counted;
}

/** Whether a request still reserves something that has never been counted. */
export function isUnmatched(request: ReservationRequest): boolean {
  return isUncounted(request) && (!request.parts?.length || request.parts.some(isUncounted));
}

export function takeCount(order: Order, sku: string): void {
  eachPartRequest(order, (asked, askedSku) => {
    asked.counted ||= askedSku === sku && asked.state === 'unmatched';
  });
}

/** Gives a SKU's new parts to its lines that are undecided, or that reserve an uncounted part which it no longer has. */
export function redefine(order: Order, sku: string, definition: Definition | null): void {
  const stays = new Set(partsOf(definition).map((part) => part.sku));
  const isProvisional = (request: ReservationRequest): boolean =>
    request.parts !== null &&
    (isUndecided(request) || request.parts.some((each) => isUncounted(each) && !stays.has(each.part.sku)));
  const standing = ({ requests }: Line): ReservationRequest[] => requests.filter(({ state }) => state !== 'rejected');
  const moving = order.lines.filter(
    (line) => line.sku === sku && standing(line).some(({ open }) => open > 0) && standing(line).every(isProvisional),
  );
  if (moving.length === 0 || !forgetDefinition(order, sku)) return;
  for (const line of moving) {
    line.parts = null;
    for (const request of standing(line)) {
      const firm = request.firm || request.published;
      Object.assign(request, UNANSWERED, { id: order.nextRequest++, state: 'asked', parts: null, firm });
    }
  }
  if (definition) define(order, sku, definition);
}
