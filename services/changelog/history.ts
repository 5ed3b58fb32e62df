import type { LedgerEntry } from '../../schemas/topics/ledger-entry';
import type { Archive } from './archive';
import type { Backlog } from './backlog';
import { extend, SPAN_ENTRIES, type Span, type SpanReader, spanAfter } from './span';

/** What one question sees: the archive, and after it the backlog. */
export class History implements SpanReader {
  private readonly waiting = new Map<Span, LedgerEntry[]>();

  constructor(
    private readonly archive: Archive,
    private readonly backlog: Backlog,
  ) {}

  spans(sku: string): Span[] {
    const spans = this.archive.spans(sku);
    const entries = this.backlog.entriesOf(sku);
    for (let from = 0, first = entries[0]; first; from += SPAN_ENTRIES, first = entries[from]) {
      const span = spanAfter(spans.at(-1), first);
      const own = entries.slice(from, from + SPAN_ENTRIES);
      for (const entry of own) extend(span, entry, 0);
      this.waiting.set(span, own);
      spans.push(span);
    }
    return spans;
  }

  entries(span: Span, since?: number): LedgerEntry[] {
    return this.waiting.get(span) ?? this.archive.entries(span, since);
  }
}
