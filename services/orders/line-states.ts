/** What has become of each unit of an order's lines, as a person is shown it. */
import { sum } from '../../domain/sum';
import { toUnits } from '../../runtime/codec/quantity';
import { LINE_STATES, type LineState, type StateUnits } from '../../schemas/queries/order-states';
import { eachPartRequestOf } from './kits';
import type { Order, ReservationRequest } from './order';
import type { LineProgress } from './progress/line-progress';
import type { Progress } from './progress/progress';
import { sourcesOf } from './sources';
import { hasExpired } from './status';
import { isUnmatched } from './unmatched';

export type Share = readonly [state: LineState, quantity: number];

/** The shares add up to what was ordered, or to what was shipped if that is more. */
export function sharesOf(order: Order, progress: Progress, own: LineProgress): Share[] {
  const { line, ordered, rejected, shipped, cancelled } = own;
  const returned = returnedUnits(progress, own);
  const open = sum(line.requests, (request) => request.open);
  const unshipped = Math.max(0, ordered - shipped - open);
  // A warehouse may ship what was rejected, and then it has been shipped.
  const refused = Math.min(rejected, unshipped);
  const replaced = order.replacedBy?.takenOver ? Math.min(cancelled, own.leftAt(order.replacedBy.at - 1)) : 0;
  return [
    ...line.requests.map((request): Share => [openState(request), request.open]),
    ['shipped', shipped - returned],
    ['returned', returned],
    ['rejected', refused],
    ['replaced', replaced],
    ['cancelled', cancelled - replaced],
    // Only an expired hold and a lot that was not paid for give up units that nobody has cancelled.
    [hasExpired(order) ? 'expired' : 'cancelled', unshipped - refused - cancelled],
  ];
}

export function byState(shares: readonly Share[]): StateUnits[] {
  return LINE_STATES.flatMap((state) => {
    const quantity = sum(shares, (share) => (share[0] === state ? share[1] : 0));
    return quantity > 0 ? { state, quantity: toUnits(quantity) } : [];
  });
}

/** Where the open units are reserved, and where the shipped ones left. A shipment that names none left its reservation. */
export function warehousesOf({ line, shipments }: LineProgress): string[] {
  const names = [...sourcesOf(line), ...shipments].flatMap(({ warehouse }) => warehouse ?? []);
  if (shipments.some(({ warehouse }) => warehouse === null))
    eachPartRequestOf(line, ({ from }) => names.push(...from.map(({ warehouse }) => warehouse)));
  return [...new Set(names)].sort();
}

function openState(request: ReservationRequest): LineState {
  const { state } = request;
  if (state === 'unmatched') return isUnmatched(request) ? state : 'reserved';
  return state === 'reserved' || state === 'backordered' || state === 'doubted' ? state : 'pending';
}

/** A return that names only its SKU is taken from that SKU's lines in their order. */
function returnedUnits({ lines, returns }: Progress, own: LineProgress): number {
  const { sku } = own.line;
  const received = returns.get(sku)?.received;
  if (!received) return 0;
  const namedFor = (line: LineProgress | null): number => sum(received, (it) => (it.line === line ? it.units : 0));
  const earlier = lines.slice(0, lines.indexOf(own)).filter(({ line }) => line.sku === sku);
  const unnamed = namedFor(null) - sum(earlier, (line) => line.shipped - namedFor(line));
  return Math.min(own.shipped, namedFor(own) + Math.max(0, unnamed));
}
