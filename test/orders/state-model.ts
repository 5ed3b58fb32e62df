/** Units by line. A line is its id and its SKU, as '1 A'. */
export type Units = Record<string, number>;

/** An order's event. They are listed in order of time, and no two have the same. */
export type StateModelEvent =
  | { type: 'state'; lines: Units; shipped: Units; returned: Units }
  | { type: 'placed' | 'shipped' | 'returned'; lines: Units }
  | { type: 'cancelled'; lines?: Units }
  | { type: 'merged'; lines: Units };

/**
 * What an order with at least one state does to each SKU, straight from the rules in docs/orders.md. It shares no code
 * with the services, and replays nothing. `merged` is another order, which holds `lines` and replaces this one.
 */
export function expectedLevels(events: StateModelEvent[], skus: string[]) {
  const newest = events.findLastIndex(({ type }) => type === 'state');
  const state = events[newest] as Extract<StateModelEvent, { type: 'state' }>;
  const since = events.slice(newest);
  const units = (from: StateModelEvent[], type, line) =>
    from.reduce((sum, event) => sum + (event.type === type ? (event.lines?.[line] ?? 0) : 0), 0);
  const ended = events.some(({ type }) => type === 'merged') || since.some(({ lines }) => !lines);

  const levels = Object.fromEntries(skus.map((sku) => [sku, { shelf: 0, reserved: 0 }]));
  for (const line of new Set(events.flatMap(({ lines }) => Object.keys(lines ?? {})))) {
    const shipped = Math.max(state.shipped[line] ?? 0, units(events, 'shipped', line));
    const returned = Math.min(shipped, Math.max(state.returned[line] ?? 0, units(events, 'returned', line)));
    const open = (state.lines[line] ?? 0) - shipped - units(since, 'cancelled', line);
    const level = levels[line.split(' ')[1]];
    level.shelf += returned - shipped;
    level.reserved += (ended ? 0 : Math.max(0, open)) + units(events, 'merged', line);
  }
  return levels;
}
