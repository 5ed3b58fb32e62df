/** `units` is a count's quantity, an increment's or a pick's delta, or what a shipment took. */
export type Happening = {
  type: 'count' | 'increment' | 'pick' | 'shipment';
  at: number;
  units: number;
  placedAt?: number;
};

export type Shelf = {
  /** The newest count, plus the movements after it. */
  level: number;
  /** The same for every count. If the later ones were discarded, on hand is one of these. */
  levelsByCount: number[];
  picked: number;
  everPicked: boolean;
};

/** Plays one position's events in the order in which they happened. `open` is what its SKU's orders still hold. */
export function replay(happenings: Happening[], open: { placedAt: number; units: number }[], net: boolean): Shelf {
  let [level, moved, everPicked] = [0, 0, false];
  /** Each count's quantity, less all that had moved before it. */
  const counts: number[] = [];
  /** The time of each picked unit that no order has taken yet, oldest first. */
  const picks: number[] = [];
  const pick = (at: number, units: number) => {
    for (let unit = 0; unit < units; unit++) picks.push(at);
    everPicked ||= units > 0;
  };
  const takePicks = (placedAt: number, units: number) => {
    const first = picks.findIndex((at) => at >= placedAt);
    return first < 0 ? 0 : picks.splice(first, units).length;
  };

  // A count holds the movements of its own instant.
  happenings.sort((a, b) => a.at - b.at || Number(a.type === 'count') - Number(b.type === 'count'));
  for (const { type, at, units, placedAt } of happenings) {
    if (type === 'count') {
      if (net && counts.length > 0) pick(at, level - units);
      counts.push(units - moved);
      level = units;
      continue;
    }
    if (type === 'pick') pick(at, -units);
    const delta = type === 'shipment' ? takePicks(placedAt, units) - units : units;
    level += delta;
    moved += delta;
  }

  let picked = 0;
  for (const { placedAt, units } of picks.length > 0 ? open : []) picked += takePicks(placedAt, units);
  return { level, levelsByCount: [level, ...counts.map((count) => count + moved)], picked, everPicked };
}
