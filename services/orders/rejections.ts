import { roundedUp } from '../../runtime/codec/quantity';

/** A rejection stands until its units are refunded or shipped. Connectors are told, so that none refunds too late. */
import type { Effect } from './effect';
import type { Line, Order } from './order';
import { everRejected, LineProgress } from './progress/line-progress';
import type { Progress } from './progress/progress';
import { quantitiesOf } from './progress/quantities';

/** For each line that has had units rejected: how many stand to be refunded, and how many are open or shipped. */
export type Rejections = ReadonlyMap<Line, Readonly<{ toRefund: number; others: number }>>;

const NONE: Rejections = new Map();

export function rejectionsOf(progress: Progress): Rejections {
  const rejected = progress.lines.filter(({ line }) => everRejected(line) > 0);
  if (rejected.length === 0) return NONE;
  return new Map(rejected.map((each) => [each.line, { toRefund: each.toRefund, others: each.left + each.shipped }]));
}

/**
 * When a new state lowers a line, its rejected units are taken to go first, which keeps the others reserved. Units that
 * come back after that are new ones, and get a request of their own.
 */
export function noteRefunds(order: Order, before: Rejections): void {
  if (before.size === 0) return;
  const quantities = quantitiesOf(order);
  for (const [line, { toRefund, others }] of before) {
    const { held } = new LineProgress(line, quantities);
    line.refunded = everRejected(line) - Math.max(0, Math.min(toRefund, held - others));
  }
}

export function announceRejections({ channel, orderId }: Order, progress: Progress, before: Rejections): Effect[] {
  const after = rejectionsOf(progress);
  if (after.size === 0) return [];
  return [...after]
    .filter(([line, { toRefund }]) => toRefund !== before.get(line)?.toRefund)
    .map(([{ lineId, sku }, { toRefund }]) => ({
      type: 'rejection',
      rejection: { channel, orderId, lineId, sku, ...roundedUp(toRefund) },
    }));
}
