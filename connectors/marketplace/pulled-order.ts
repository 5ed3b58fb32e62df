import { ZodError, z } from 'zod';
import type { Line, OrderReport } from '../shop';

/** An order as it stands, which is one `state` event. */
export type PulledOrder = OrderReport &
  Readonly<{
    /** Every SKU on the order, even if it is cancelled. Their listings are read back. */
    skus: readonly string[];
    /** The orders that this one has merged. */
    replaces?: readonly string[];
    /** True while the marketplace has not taken its units off its listings, so the opening stock has them already. */
    undeducted?: boolean;
  }>;

/** A person is told of it, and the pull goes on. */
export type UnreadableOrder = Readonly<{ orderId: string; unreadable: string }>;

/** Keeps one order of an unexpected shape from holding up all that come after it. */
export function readOrder(orderId: string, translate: () => PulledOrder): PulledOrder | UnreadableOrder {
  try {
    return translate();
  } catch (error) {
    return unreadable(orderId, error);
  }
}

/** Throws the error again, unless it is about the order's shape. */
export function unreadable(orderId: string, error: unknown): UnreadableOrder {
  if (!(error instanceof ZodError)) throw error;
  return { orderId, unreadable: z.prettifyError(error) };
}

/** What a pulled order says of its lines' SKUs. */
export function skusOf(lines: readonly Line[]): Pick<PulledOrder, 'skus' | 'linesWithoutSku'> {
  const linesWithoutSku = lines.flatMap(({ lineId, sku }) => (sku === null ? [lineId] : []));
  return { skus: lines.flatMap(({ sku }) => sku ?? []), linesWithoutSku };
}
