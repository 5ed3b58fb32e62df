import { decimal, type Infer, record, time } from '../../../runtime/codec/shape';
import { HOUR_MS, MINUTE_MS } from '../../../schemas/values';

/** The short average follows a rush within minutes, and the long one steadies a SKU that sells now and then. */
const SHORT_MS = 5 * MINUTE_MS;
const LONG_MS = HOUR_MS;
/** The rate in use moves only when the measured one leaves a band around it, so the buffer does not flap. */
const HEADROOM = 1.1;
const FALL_BELOW = 0.7;
const NEGLIGIBLE_PER_HOUR = 0.25;

export const SALES_REVIEW_MS = 5 * MINUTE_MS;

/** Two exponentially weighted averages as they stood at `at`, and the rate in use, all in units an hour. */
export const salesShape = record('Sales', { short: decimal, long: decimal, at: time, perHour: decimal });
export type Sales = Infer<typeof salesShape>;

function decay(perHour: number, ageMs: number, spanMs: number): number {
  return perHour * Math.exp(-Math.max(0, ageMs) / spanMs);
}

function weight(units: number, ageMs: number, spanMs: number): number {
  return decay((units * HOUR_MS) / spanMs, ageMs, spanMs);
}

function aged(sales: Sales, now: number): Sales {
  const ageMs = now - sales.at;
  const at = Math.max(now, sales.at);
  return {
    short: decay(sales.short, ageMs, SHORT_MS),
    long: decay(sales.long, ageMs, LONG_MS),
    at,
    perHour: sales.perHour,
  };
}

/** A sale weighs by its own time, so a backlog of old orders is not taken for a rush. The rate in use only rises here. */
export function withSale(before: Sales | null, units: number, soldAt: number, now: number): Sales | null {
  const sales = before ? aged(before, now) : { short: 0, long: 0, at: now, perHour: 0 };
  sales.short += weight(units, now - soldAt, SHORT_MS);
  sales.long += weight(units, now - soldAt, LONG_MS);
  const measured = Math.max(sales.short, sales.long);
  if (measured < NEGLIGIBLE_PER_HOUR) return before;
  if (measured > sales.perHour) sales.perHour = measured * HEADROOM;
  return sales;
}

export function together(first: Sales, second: Sales, now: number): Sales {
  const [a, b] = [aged(first, now), aged(second, now)];
  return { short: a.short + b.short, long: a.long + b.long, at: Math.max(a.at, b.at), perHour: a.perHour + b.perHour };
}

/** Takes back a sale that was cancelled or rejected, and lowers the rate in use at once. */
export function withoutSale(before: Sales, units: number, soldAt: number, now: number): Sales | null {
  const sales = aged(before, now);
  sales.short = Math.max(0, sales.short - weight(units, now - soldAt, SHORT_MS));
  sales.long = Math.max(0, sales.long - weight(units, now - soldAt, LONG_MS));
  return reviewed(sales, now);
}

/** Lowers the rate in use once sales have clearly slowed. Returns the same object if it stands, and null if they have stopped. */
export function reviewed(before: Sales, now: number): Sales | null {
  const sales = aged(before, now);
  const measured = Math.max(sales.short, sales.long);
  if (measured < NEGLIGIBLE_PER_HOUR) return null;
  if (measured >= sales.perHour * FALL_BELOW) return before;
  sales.perHour = measured * HEADROOM;
  return sales;
}
