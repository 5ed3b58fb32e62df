import { type Infer, integer, oneOf, quantity, record, time } from '../../../runtime/codec/shape';
import { shippedOrderFields } from '../stock/position';

/** Units that a warehouse took off its own stock, perhaps for an order: a pick, or the fall of a net count. */
export const pickShape = record('Pick', {
  position: integer,
  at: time,
  /** A net count that rose has a negative number. A movement that turns up late may yet show it to hide a fall. */
  units: quantity,
  /** A position's first count is compared with nothing, so it picks nothing. */
  source: oneOf('increment', 'count', 'firstCount'),
  /** The units that are still reserved for the orders that were open at `at`. */
  open: quantity,
  /** The units that offset shipments which are no longer listed, or that went to a later count, less those from an earlier. */
  used: quantity,
  /** The units whose orders have been cancelled, which a later net count should show again. */
  cancelled: quantity,
});
export type Pick = Infer<typeof pickShape>;

export const shipmentShape = record('Shipment', {
  position: integer,
  at: time,
  ...shippedOrderFields,
  units: quantity,
  /** The units that have been booked back on, because a pick had taken them off. */
  offset: quantity,
});
export type Shipment = Infer<typeof shipmentShape>;

export type Matching = Readonly<{
  /** For each shipment, the picks that were for it. */
  taken: Map<Shipment, { pick: Pick; units: number }[]>;
  /** For each pick that has any, the units that no shipment took. */
  left: Map<Pick, number>;
}>;

/** A count holds the shipments of its own instant, so its fall cannot be for one of those. */
export function wasOpenAt(
  shipment: Shipment,
  { at, source }: Readonly<{ at: number; source: Pick['source'] }>,
): boolean {
  return shipment.placedAt <= at && (source === 'increment' ? at <= shipment.at : at < shipment.at);
}

/**
 * Each shipment, oldest first, takes the oldest picks that were made while its order was open. That offsets as many
 * units as can be, and depends only on the events' own times, so their order of arrival does not matter.
 */
export function matchPicks(
  picks: readonly Pick[],
  shipments: readonly Shipment[],
  mayLeaveFrom: (shipment: Shipment, position: number) => boolean,
): Matching {
  const usable = picks.filter(({ source, units, used }) => source !== 'firstCount' && units > used);
  usable.sort((a, b) => a.at - b.at || a.position - b.position);
  const left = new Map(usable.map((pick) => [pick, pick.units - pick.used]));
  const taken: Matching['taken'] = new Map();
  for (const shipment of shipments.toSorted(oldestFirst)) {
    const own = [];
    let rest = shipment.units;
    for (const [pick, available] of left) {
      if (rest === 0 || pick.at > shipment.at) break;
      if (!wasOpenAt(shipment, pick) || !mayLeaveFrom(shipment, pick.position)) continue;
      const units = Math.min(rest, available);
      own.push({ pick, units });
      rest -= units;
      if (units === available) left.delete(pick);
      else left.set(pick, available - units);
    }
    taken.set(shipment, own);
  }
  return { taken, left };
}

/** At one instant, the shipment that has the fewest picks to choose from goes first. */
function oldestFirst(a: Shipment, b: Shipment): number {
  return a.at - b.at || Number(a.channel !== null) - Number(b.channel !== null) || b.placedAt - a.placedAt;
}

/**
 * How many units of each pick are for orders that were open at its time, and still are. `shippable` is the most that
 * each position could have picked. What no shipment took and no order claims is a loss.
 */
export function claimPicks(left: Matching['left'], shippable: readonly number[]): Map<Pick, number> {
  const room = [...shippable];
  const claimed = new Map<Pick, number>();
  let total = 0;
  for (const [pick, available] of left) {
    const units = Math.max(0, Math.min(available, pick.open - total, room[pick.position] ?? 0));
    room[pick.position] = (room[pick.position] ?? 0) - units;
    claimed.set(pick, units);
    total += units;
  }
  return claimed;
}
