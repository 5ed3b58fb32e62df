import { Counter, Gauge } from 'prom-client';
import type { Outcome } from '../../schemas/topics/outbound';

export const orderLines = new Counter({
  name: 'stockline_order_lines_total',
  help: 'Outcomes of order lines.',
  labelNames: ['outcome'] as const,
  registers: [],
});
for (const outcome of ['reserved', 'rejected', 'backordered', 'unmatched']) orderLines.inc({ outcome }, 0);

export const reservationConflicts = new Counter({
  name: 'stockline_reservation_conflicts_total',
  help: 'Order lines that counted stock could not cover. Over stockline_order_lines_total, this is the conflict rate.',
  registers: [],
});

export const apologyFallbacks = new Counter({
  name: 'stockline_apology_fallbacks_total',
  help: "Apologies sent in the default wording, because the seller's template failed.",
  registers: [],
});

export const openOrders = new Gauge({
  name: 'stockline_open_orders',
  help: 'Orders with units that are reserved and not yet shipped.',
  registers: [],
});

export const strandedReservations = new Gauge({
  name: 'stockline_stranded_reservations',
  help: 'Orders that have been open for more than 48 hours.',
  registers: [],
});

export const doubtedOrders = new Gauge({
  name: 'stockline_orders_in_doubt',
  help: 'Orders with a backordered line that a person is asked to keep or reject.',
  registers: [],
});

/** What one batch has answered. It reaches the counters only once the batch has committed. */
export class BatchCounts {
  lines = 0;
  conflicts = 0;
  private readonly outcomes = { reserved: 0, rejected: 0, backordered: 0, unmatched: 0 };

  addOutcome(outcome: Outcome['outcome']): void {
    this.outcomes[outcome]++;
    this.lines++;
    if (outcome === 'backordered') this.conflicts++;
  }

  report(): void {
    for (const [outcome, count] of Object.entries(this.outcomes)) if (count > 0) orderLines.inc({ outcome }, count);
    reservationConflicts.inc(this.conflicts);
  }
}
