import { applyEntry, type Level, totalOf } from '../../domain/levels';
import type { LedgerEntry } from '../../schemas/topics/ledger-entry';
import type { History } from './history';
import type { Span } from './span';

/** A span, with its SKU's totals on either side of it. */
export type Stretch = Readonly<{ span: Span; opening: Level; closing: Level }>;

/** An entry, with its number among its SKU's entries and the SKU's totals after it. */
export type Replayed = Readonly<{ number: number } & LedgerEntry & Level>;

export function stretches(source: History, sku: string): Stretch[] {
  let closing = totalOf([]);
  return source.spans(sku).map((span) => {
    const opening = closing;
    closing = totalOf([opening, ...span.changes]);
    return { span, opening, closing };
  });
}

export function replay(source: History, { span, opening }: Stretch): Replayed[] {
  const level = { ...opening };
  return source.entries(span).map((entry, index) => {
    applyEntry(level, entry);
    return { number: span.before + index + 1, ...entry, ...level };
  });
}
