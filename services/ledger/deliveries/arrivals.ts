import { sum } from '../../../domain/sum';
import type { LineState, MovedUnits } from '../../../schemas/messages/ledger-deliveries';
import { DAY_MS } from '../../../schemas/values';
import { compareText } from './facts';

// When a count rises, incoming units are taken to have arrived at the time of that count. A later receipt of them then
// adds nothing. All of it is worked out from event times, so the order of arrival does not matter.

/** A receipt that follows a count within this time shows which of several deliveries the count had found. */
const RECEIPT_DELAY_MS = 3 * DAY_MS;

/** How one line's goods arrived. `receipts` has only the units that no earlier count had shown. */
export type Arrivals = Readonly<{ state: LineState; counted: MovedUnits[]; receipts: MovedUnits[] }>;

/** Shares the rises of one SKU's counts among its lines, which must be in the order of their due times. */
export function arrivalsOf<L extends Readonly<{ state: LineState }>>(
  lines: readonly L[],
  rises: readonly MovedUnits[],
): [L, Arrivals][] {
  const shared = lines.map((line): [L, Arrivals] => {
    const { state } = line;
    return [line, { state, counted: [], receipts: state.receipts.map((each) => ({ ...each })) }];
  });
  for (const rise of rises.toSorted((a, b) => a.at - b.at)) {
    const awaited = shared.map(([, arrivals]) => arrivals).filter(({ state }) => isAwaited(state, rise));
    const confirmed = awaited
      .flatMap((line) => receiptsAfter(line, rise).map((receipt) => ({ line, receipt })))
      .filter(({ receipt }) => receipt.at <= rise.at + RECEIPT_DELAY_MS)
      .sort((a, b) => a.receipt.at - b.receipt.at);
    let rest = rise.units;
    for (const { line, receipt } of confirmed) rest -= take(line, rise, Math.min(rest, receipt.units));
    for (const line of awaited) rest -= take(line, rise, rest);
  }
  return shared;
}

export function arrivedUnits({ counted, receipts }: Arrivals, by = Infinity): number {
  return sum([...counted, ...receipts], ({ at, units }) => (at <= by ? units : 0));
}

/** Lines with no date come last. */
export function byDueTime(a: LineState, b: LineState): number {
  const [first, second] = [a.dueAt ?? Number.MAX_SAFE_INTEGER, b.dueAt ?? Number.MAX_SAFE_INTEGER];
  return first - second || a.since - b.since || compareText(a.deliveryId, b.deliveryId) || compareText(a.sku, b.sku);
}

function isAwaited({ to, since, closedAt }: LineState, { warehouse, at }: MovedUnits): boolean {
  return to === warehouse && since <= at && at <= (closedAt ?? at);
}

function receiptsAfter({ receipts }: Arrivals, rise: MovedUnits): MovedUnits[] {
  return receipts.filter(({ at, warehouse }) => at > rise.at && warehouse === rise.warehouse);
}

/** Takes up to `most` of a line's units to have arrived with a rise, and returns how many. */
function take(line: Arrivals, rise: MovedUnits, most: number): number {
  const units = Math.min(most, line.state.announced - arrivedUnits(line, rise.at));
  if (units <= 0) return 0;
  line.counted.push({ ...rise, units });
  let rest = units;
  for (const receipt of receiptsAfter(line, rise)) {
    const shown = Math.min(rest, receipt.units);
    receipt.units -= shown;
    rest -= shown;
  }
  return units;
}
