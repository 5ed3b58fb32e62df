import type { DatedUnits } from '../../../schemas/messages/ledger-orders';
import type { Line } from '../order';
import type { LineProgress } from './line-progress';
import type { Returns } from './returns';

type Share = [Line, 'returns' | 'announced', DatedUnits];

/** One SKU's returns, by the line whose parts come back. One that names no line is of the first that have shipped. */
export function returnsByLine(lines: readonly LineProgress[], { returns, announced }: Returns): Share[] {
  const all = [
    ...returns.map((each) => ({ ...each, kind: 'returns' as const })),
    ...announced.map((each) => ({ ...each, kind: 'announced' as const })),
  ];
  const [first] = lines;
  // Lines have the same parts unless one keeps its own.
  if (first && lines.every(({ line }) => !line.parts))
    return all.map(({ kind, at, warehouse, units }) => [first.line, kind, { at, warehouse, units }]);
  const out = new Map(lines.map(({ line, shipped }) => [line, shipped]));
  const shares: Share[] = [];
  for (const { line: named, kind, at, warehouse, units } of all.toSorted((a, b) => Number(!a.line) - Number(!b.line))) {
    let rest = units;
    for (const line of named ? [named] : out.keys()) {
      const room = out.get(line) ?? 0;
      const share = Math.min(rest, room);
      if (share > 0) shares.push([line, kind, { at, warehouse, units: share }]);
      out.set(line, room - share);
      rest -= share;
    }
  }
  return shares;
}
