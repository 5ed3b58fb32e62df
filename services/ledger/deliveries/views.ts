import type { Context } from '../../../domain/service';
import { sum } from '../../../domain/sum';
import { inUnits } from '../../../runtime/codec/quantity';
import { type Answer, answer } from '../../../runtime/query';
import { formatOptionalTime, formatTime } from '../../../runtime/wire/time';
import { deliveryPageQuery, deliveryQuery } from '../../../schemas/queries/deliveries';
import type { Delivery, DeliverySummary } from '../../../schemas/queries/delivery-views';
import { headingOf, linesOf } from './lines';
import { underOwnSkus } from './names';
import { type DeliveryRow, deliveryTable, hasIncoming, OVERDUE_AFTER_MS } from './tables';

export function deliveryAnswers(context: Context): Answer[] {
  const rows = context.rows(deliveryTable);
  return [
    answer(deliveryQuery, ({ deliveryId }) => {
      const row = rows.get(deliveryId);
      return row ? deliveryView(deliveryId, row, context.now) : null;
    }),
    answer(deliveryPageQuery, (page) =>
      rows.scan(page).map(([deliveryId, row]) => deliverySummary(deliveryId, row, context.now)),
    ),
  ];
}

export function deliverySummary(deliveryId: string, row: DeliveryRow, now: number): DeliverySummary {
  const { lines: _, ...summary } = deliveryView(deliveryId, row, now);
  return summary;
}

function deliveryView(deliveryId: string, row: DeliveryRow, now: number): Delivery {
  const { to, from, dueAt } = headingOf(row.facts);
  const stated = linesOf(deliveryId, underOwnSkus(row.facts, row.names));
  const used = new Set(row.facts.flatMap(({ lines }) => lines?.map(({ sku }) => sku) ?? []));
  const nameOf = new Map(row.names.map(({ sku, sameAs }) => [sameAs, sku]));
  const lines = row.lines
    .map(({ sku, progress: { noted, ...progress } }) => {
      const { expected = 0, state } = stated.get(sku) ?? {};
      const units = { expected, dispatched: state?.dispatched ?? 0, ...progress };
      const name = used.has(sku) ? undefined : nameOf.get(sku);
      return { sku: name ?? sku, sameAs: name === undefined ? null : sku, noted, units };
    })
    .filter(({ units }) => Object.values(units).some(Boolean));
  const total = (field: keyof (typeof lines)[number]['units']): number => sum(lines, ({ units }) => units[field]);
  return {
    deliveryId,
    status: statusOf(row, now),
    to,
    from,
    dueAt: formatOptionalTime(dueAt),
    updatedAt: formatTime(row.facts.at(-1)?.at ?? 0),
    ...inUnits({
      expected: total('expected'),
      dispatched: total('dispatched'),
      incoming: total('incoming'),
      arrived: total('arrived'),
      lost: total('lost'),
    }),
    lines: lines.map(({ units, ...line }) => ({ ...line, ...inUnits(units) })),
  };
}

function statusOf(row: DeliveryRow, now: number): DeliverySummary['status'] {
  const { facts, dueAt, lines } = row;
  if (facts.some(({ type }) => type === 'closed')) return 'closed';
  if (!hasIncoming(row)) return lines.some(({ progress }) => progress.arrived > 0) ? 'arrived' : 'expected';
  if (dueAt !== null && (dueAt === row.alertedFor || now >= dueAt + OVERDUE_AFTER_MS)) return 'overdue';
  return facts.some(({ type }) => type === 'dispatched') ? 'dispatched' : 'expected';
}
