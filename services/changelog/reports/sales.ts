import { totalOf } from '../../../domain/levels';
import { departureOf, movementOf, onHandChange } from '../../../domain/movements';
import type { Period, ReportPage, ReportPageRequest, Sales } from '../../../schemas/queries/reports';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import type { Span, SpanReader } from '../span';
import type { Walk } from '../walk';
import { reportedAt, reportedBound } from './period';

export function salesOf(source: SpanReader, sku: string, spans: readonly Span[], period: Period): Sales {
  let sold = 0;
  const names: string[] = [];
  for (const span of spans) {
    if (reportedBound(span, 'max', period) < period.from) continue;
    for (const entry of source.entries(span, period.from)) {
      const at = reportedAt(entry, period);
      if (at < period.from) continue;
      const name = entry.cause === 'catalog' && entry.reason?.startsWith(REASONS.merged) ? entry.reference : null;
      if (name !== null && !names.includes(name)) names.push(name);
      if (at >= period.to) continue;
      const movement = movementOf(entry);
      if (movement === 'shipped' || movement === 'returned') sold -= onHandChange(entry);
      else if (departureOf(entry) === 'shipped') sold += entry.quantity;
    }
  }
  return { sku, sold, names };
}

/** The SKUs that may need reordering. Most do not, and the ledger is never asked about those. */
export function salesPage(walk: Walk, request: ReportPageRequest & { times: number }): ReportPage<Sales> {
  const lines: Sales[] = [];
  const next = walk.each(request, (sku, spans) => {
    const sales = salesOf(walk, sku, spans, request.period);
    const { onHand, reserved } = totalOf(spans.map(({ changes }) => totalOf(changes)));
    if (sales.names.length > 0 || Math.max(sales.sold, 0) * request.times > onHand - reserved) lines.push(sales);
  });
  return { lines, next };
}
