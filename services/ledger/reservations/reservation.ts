import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  time,
} from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';

/** Units in one position, which is named by its index in the SKU's row. */
const part = record('ReservedPart', { position: integer, units: integer });
export type Part = Infer<typeof part>;

const booked = record('BookedParcel', {
  at: time,
  warehouse: optional(identifier),
  position: integer,
  units: integer,
  /** False where the warehouse reported the movement itself. The setting may have changed by the time it is undone. */
  moved: flag,
});
export type Booked = Infer<typeof booked>;

/** What the ledger has booked for one order of one SKU. It is outside the SKU's row, which so stays small. */
const reservation = record('Reservation', {
  held: list(part),
  claims: list(record('JudgedClaim', { id: integer, state: oneOf('granted', 'parked', 'short') })),
  shipments: list(booked),
  returns: list(booked),
  announced: list(booked),
  expiresAt: optional(time),
});
export type Reservation = Infer<typeof reservation>;
export const reservationTable = table('reservation', reservation, { expiresAt: (row) => row.expiresAt });

/** What a lot reserves of one SKU while it is not under an order. */
export const holdTable = table('hold', list(part));

export function emptyReservation(): Reservation {
  return { held: [], claims: [], shipments: [], returns: [], announced: [], expiresAt: null };
}

export function unitsOf(parts: readonly Readonly<{ units: number }>[]): number {
  let total = 0;
  for (const { units } of parts) total += units;
  return total;
}

export function addPart(parts: Part[], position: number, units: number): void {
  const same = parts.find((each) => each.position === position);
  if (same) same.units += units;
  else parts.push({ position, units });
}

/** Removes up to `units` from the parts that `from` lists, in its order, and returns what it removed. */
export function takeParts(parts: Part[], units: number, from: readonly Part[] = [...parts]): Part[] {
  const taken: Part[] = [];
  let rest = units;
  for (const source of from) {
    if (rest === 0) break;
    const share = Math.min(rest, source.units);
    taken.push({ position: source.position, units: share });
    rest -= share;
    source.units -= share;
    if (source.units === 0) parts.splice(parts.indexOf(source), 1);
  }
  return taken;
}
