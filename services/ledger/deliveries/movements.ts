import { sum } from '../../../domain/sum';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { rowKey } from '../../../runtime/table';
import { formatTime } from '../../../runtime/wire/time';
import type { LineProgress, LineState, MovedUnits } from '../../../schemas/messages/ledger-deliveries';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { noteReport } from '../feeds/silent-warehouses';
import type { Cause, Ledger } from '../ledger';
import { move } from '../stock/bookings';
import { openPosition, type Sku } from '../stock/sku';
import type { Arrivals } from './arrivals';
import type { BookedLine, DeliveryMovement } from './tables';

// The ledger entries of deliveries. Their goods leave from, and arrive in, a warehouse's shared stock.

const KINDS = { departure: REASONS.dispatched, receipt: 'received', count: 'shown by a count to have arrived' };

/** `byTransfer` is set for arriving units that left another warehouse, and are therefore not new to the books. */
type Booking = DeliveryMovement & Readonly<{ byTransfer: boolean }>;

export function movementsOf({ state, counted, receipts }: Arrivals): DeliveryMovement[] {
  const as = (kind: DeliveryMovement['kind'], all: readonly MovedUnits[]): DeliveryMovement[] =>
    all.filter(({ units }) => units > 0).map((each) => ({ kind, ...each }));
  return [...as('departure', state.departures), ...as('count', counted), ...as('receipt', receipts)];
}

/** Books the difference between a line's movements and those that it should have. */
export function rebook(ledger: Ledger, sku: Sku, line: BookedLine, wanted: DeliveryMovement[]): void {
  if (wanted.length === line.movements.length && wanted.every((each, index) => isSame(each, line.movements[index])))
    return;
  const changes = new Map<string, Booking>();
  const add = (movement: Booking, sign: 1 | -1): void => {
    const key = rowKey(movement.kind, movement.warehouse, String(movement.at), String(movement.byTransfer));
    changes.set(key, { ...movement, units: (changes.get(key)?.units ?? 0) + sign * movement.units });
  };
  for (const movement of bookingsOf(line.movements)) add(movement, -1);
  for (const movement of bookingsOf(wanted)) add(movement, 1);
  line.movements = wanted;
  for (const change of changes.values()) if (change.units !== 0) book(ledger, sku, line.state, change);
}

function bookingsOf(movements: readonly DeliveryMovement[]): Booking[] {
  let inTransit = sum(movements, ({ kind, units }) => (kind === 'departure' ? units : 0));
  return movements.flatMap((movement) => {
    const units = movement.kind === 'departure' ? 0 : Math.min(movement.units, inTransit);
    inTransit -= units;
    return [
      { ...movement, units, byTransfer: true },
      { ...movement, units: movement.units - units, byTransfer: false },
    ];
  });
}

function isSame(a: DeliveryMovement, b: DeliveryMovement | undefined): boolean {
  return a.kind === b?.kind && a.at === b.at && a.warehouse === b.warehouse && a.units === b.units;
}

function book(ledger: Ledger, sku: Sku, state: LineState, { kind, at, warehouse, units, byTransfer }: Booking): void {
  const position = openPosition(sku.row, warehouse, null);
  const leaves = kind === 'departure';
  const what = byTransfer ? `${KINDS[kind]} ${REASONS.byTransfer}` : KINDS[kind];
  const reason = units > 0 ? what + (leaves ? ` to ${state.to}` : '') : `taken back: ${what}`;
  const { picked } = position;
  move(
    ledger,
    sku,
    position,
    units > 0 && !leaves ? 'RESTOCK' : 'ADJUST',
    leaves ? -units : units,
    causeOf(state, reason, at),
  );
  // Under `reportsPicks` a fall is taken to be a pick, which this one is known not to be.
  position.picked = picked;
  noteReport(ledger, position, false);
}

/** Notes in the history what moves no stock: a change in what is to come, and a loss on the way. */
export function noteChanges(
  ledger: Ledger,
  sku: Sku,
  line: BookedLine,
  progress: LineProgress,
  restated: boolean,
): void {
  const { state } = line;
  const note = (reason: string, at: number): void =>
    ledger.enter(sku, openPosition(sku.row, state.to, null), 'NOTE', 0, causeOf(state, reason, at));
  const { incoming = 0, lost = 0 } = line.progress ?? {};
  const { loggedAt } = ledger.context;
  if (restated && incoming + progress.incoming > 0) {
    const due = state.dueAt === null || progress.incoming === 0 ? '' : `, due ${formatTime(state.dueAt)}`;
    note(`${formatQuantity(progress.incoming)} incoming${due}`, loggedAt);
  }
  if (progress.lost === lost) return;
  const before = lost > 0 ? `, not ${formatQuantity(lost)}` : '';
  // Only goods that were on the books can be lost from them.
  const fate = state.transfer && !progress.noted ? REASONS.lostInTransit : 'never arrived';
  note(`${formatQuantity(progress.lost)} ${fate}${before}`, state.closedAt ?? loggedAt);
}

function causeOf({ deliveryId }: LineState, reason: string, occurredAt: number): Cause {
  return { cause: 'delivery', reference: deliveryId, reason, occurredAt };
}
