import { sum } from '../../schemas/sum';
import type { Amendment, Line } from './order';

/** The most units that the line holds at a time, by the newest amendment up to then. */
export function limitAt(amendments: readonly Amendment[], line: Line, time: number): number {
  const newest = amendments.findLast(({ at }) => at <= time)?.at;
  if (newest === undefined || line.steps.some(({ at }) => at > newest && at <= time)) return Infinity;
  // A shop's clock ticks in seconds. Within one, an order may gain lines and end, but hardly lose them or come back.
  const tied = amendments.filter(({ at }) => at === newest);
  if (tied.some(({ lines }) => lines.length === 0)) return 0;
  return Math.max(...tied.map(({ lines }) => sum(lines, (named) => (names(named, line) ? named.quantity : 0))));
}

function names({ lineId, sku }: Amendment['lines'][number], line: Line): boolean {
  return lineId === line.lineId || (sku === line.sku && (lineId === null || line.lineId === line.sku));
}
