import type { Channel, Settings } from '../../../domain/settings';
import type { DatedUnits, Demand } from '../../../schemas/messages/ledger-orders';
import type { Cause, Ledger } from '../ledger';
import { announceReturn, endAnnouncement, fulfil, move, release, reserve } from '../stock/bookings';
import { type Position, reportsPicks } from '../stock/position';
import type { Sku } from '../stock/sku';
import { allocate, isKnownWarehouse, positionAt, sourcesFor, sourcesIn } from './allocation';
import { addPart, type Booked, type Part, type Reservation, takeParts, unitsOf } from './reservation';

type Placed = DatedUnits & Readonly<{ position: number }>;
export type Movements = Pick<Demand, 'shipments' | 'returns' | 'announced'>;

/** Books for one order or lot on one SKU. */
export class Booker {
  /** Whether anything that it did may have made stock free. */
  freed = false;
  private readonly settings: Settings;

  constructor(
    private readonly ledger: Ledger,
    readonly sku: Sku,
    readonly channel: Channel | undefined,
    private readonly why: Cause,
  ) {
    this.settings = ledger.context.settings;
  }

  reserve(held: Part[], units: number, from: readonly Position[] = sourcesFor(this.sku.row, this.channel)): void {
    for (const part of allocate(this.sku.row, from, units, this.settings)) {
      reserve(this.ledger, this.sku, this.at(part), part.units, this.why);
      addPart(held, part.position, part.units);
    }
  }

  /** By default the least preferred positions are given up first. */
  release(held: Part[], units: number, from: readonly Part[] = held.toReversed()): void {
    for (const part of takeParts(held, units, from)) {
      release(this.ledger, this.sku, this.at(part), part.units, this.why);
      this.freed = true;
    }
  }

  note(position: Position, reason: string): void {
    this.ledger.enter(this.sku, position, 'NOTE', 0, { ...this.why, reason });
  }

  /** Books the difference between what a reservation has booked and what is wanted of it. */
  settle(row: Reservation, wanted: Movements, reserved: number): void {
    if (wanted.shipments.length > 0 || row.shipments.length > 0) {
      const { surplus, missing } = compare(row.shipments, wanted.shipments, parcelKey);
      for (const parcel of surplus) this.unship(row, parcel);
      for (const parcel of missing) this.ship(row, parcel);
      this.settleReturns(row, wanted);
    }
    const excess = unitsOf(row.held) - reserved;
    if (excess > 0) this.release(row.held, excess);
    else if (excess < 0) this.reserve(row.held, -excess);
  }

  /** Takes back everything that a reservation has booked in one position. */
  vacate(row: Reservation, position: number): void {
    const here = (part: Part): boolean => part.position === position;
    this.settleReturns(row, { returns: [], announced: [] });
    for (const parcel of row.shipments.filter(here)) this.unship(row, parcel);
    row.shipments = row.shipments.filter((parcel) => !here(parcel));
    this.release(row.held, Infinity, row.held.filter(here));
  }

  private ship(row: Reservation, { at, warehouse, units }: DatedUnits): void {
    const known = isKnownWarehouse(this.sku.row, warehouse, this.settings);
    const usable = row.held.filter((part) => !known || this.at(part).warehouse === warehouse);
    const leaving = takeParts(row.held, units, usable);
    const rest = units - unitsOf(leaving);
    if (rest > 0) this.reserve(leaving, rest, known ? sourcesIn(this.sku.row, warehouse, this.channel) : undefined);
    for (const part of leaving) {
      const position = this.at(part);
      fulfil(this.ledger, this.sku, position, part.units, this.dated(at));
      const moved = !reportsPicks(position, this.settings);
      row.shipments.push({ at, warehouse, ...part, moved });
      // Where only the reservation ends, or a count already holds the shipment, free stock rises.
      this.freed = true;
    }
  }

  /** A shipment with no lines shrinks when one that names lines turns up. */
  private unship(row: Reservation, parcel: Booked): void {
    const position = this.at(parcel);
    const why = this.dated(parcel.at, 'shipment corrected');
    if (parcel.moved) move(this.ledger, this.sku, position, 'ADJUST', parcel.units, why);
    this.freed = true;
    if (parcel.moved && parcel.warehouse === position.warehouse) return;
    // Units that left a reserved position are reserved there again, for the shipment that takes this one's place.
    reserve(this.ledger, this.sku, position, parcel.units, why);
    if (!parcel.moved) position.picked += parcel.units;
    addPart(row.held, parcel.position, parcel.units);
  }

  private settleReturns(row: Reservation, wanted: Omit<Movements, 'shipments'>): void {
    const { ledger, sku } = this;
    const out: Part[] = [];
    for (const { position, units } of row.shipments.toSorted((a, b) => a.at - b.at)) addPart(out, position, units);
    const place = (parcels: readonly DatedUnits[]): Placed[] => parcels.flatMap((parcel) => this.place(parcel, out));
    const returns = compare(row.returns, place(wanted.returns), placedKey);
    const announced = compare(row.announced, place(wanted.announced), placedKey);

    for (const parcel of announced.surplus) {
      const why = { ...this.why, reason: 'the announcement of a return ended' };
      endAnnouncement(ledger, sku, this.at(parcel), parcel.units, why);
    }
    for (const parcel of returns.surplus.filter(({ moved }) => moved)) {
      move(ledger, sku, this.at(parcel), 'ADJUST', -parcel.units, this.dated(parcel.at, 'return corrected'));
    }
    for (const parcel of returns.missing) {
      const moved = !reportsPicks(this.at(parcel), this.settings);
      if (moved) move(ledger, sku, this.at(parcel), 'RETURN', parcel.units, this.dated(parcel.at));
      row.returns.push({ ...parcel, moved });
    }
    for (const parcel of announced.missing) {
      announceReturn(ledger, sku, this.at(parcel), parcel.units, this.dated(parcel.at, 'announced by the carrier'));
      row.announced.push({ ...parcel, moved: false });
    }
    this.freed ||= returns.missing.length + announced.missing.length > 0;
  }

  /** A return goes to the warehouse that it names, or else to where the goods that are still `out` came from. */
  private place({ at, warehouse, units }: DatedUnits, out: Part[]): Placed[] {
    const { row } = this.sku;
    const known = isKnownWarehouse(row, warehouse, this.settings);
    const origins = out.filter((part) => !known || this.at(part).warehouse === warehouse);
    const parts = takeParts(out, units, origins);
    const rest = units - unitsOf(parts);
    const [shelf] = known && rest > 0 ? sourcesIn(row, warehouse, this.channel) : [];
    if (shelf) {
      takeParts(out, rest);
      addPart(parts, row.positions.indexOf(shelf), rest);
    }
    return parts.map((part) => ({ at, warehouse, ...part }));
  }

  private at({ position }: Readonly<{ position: number }>): Position {
    return positionAt(this.sku.row, position);
  }

  private dated(occurredAt: number, reason = this.why.reason): Cause {
    return { ...this.why, reason, occurredAt };
  }
}

function parcelKey({ at, warehouse }: DatedUnits): string {
  return `${at} ${warehouse ?? ''}`;
}

function placedKey(parcel: Placed): string {
  return `${parcel.position} ${parcelKey(parcel)}`;
}

/** Cuts `booked` down to what is wanted. Returns what was cut, and what is wanted and not booked. */
function compare<T extends DatedUnits>(
  booked: Booked[],
  wanted: readonly T[],
  keyOf: (parcel: NoInfer<T> | Booked) => string,
): { surplus: Booked[]; missing: T[] } {
  const missing = new Map<string, T>();
  for (const parcel of wanted) {
    const key = keyOf(parcel);
    missing.set(key, { ...parcel, units: parcel.units + (missing.get(key)?.units ?? 0) });
  }
  const surplus: Booked[] = [];
  for (const parcel of booked.splice(0)) {
    const match = missing.get(keyOf(parcel));
    const kept = Math.min(parcel.units, match?.units ?? 0);
    if (match) match.units -= kept;
    if (kept > 0) booked.push({ ...parcel, units: kept });
    if (kept < parcel.units) surplus.push({ ...parcel, units: parcel.units - kept });
  }
  return { surplus, missing: [...missing.values()].filter(({ units }) => units > 0) };
}
