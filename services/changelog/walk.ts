import type { LedgerEntry } from '../../schemas/topics/ledger-entry';
import type { Archive } from './archive';
import type { Span, SpanReader } from './span';

/** A page ends after about this many spans and entries, so that it holds up its thread for milliseconds only. */
const PAGE_WORK = 16_000;
const SPANS_PER_READ = 500;

/** One page of a report's way through the archive, in the order of the SKUs. */
export class Walk implements SpanReader {
  private work = 0;
  /** Each write stored its SKUs in order, so neighbours share their slabs. */
  private readonly slabs = new Map<number, Buffer>();

  constructor(private readonly archive: Archive) {}

  /** Returns the last SKU that it visited, or null if there are no more. */
  each(
    range: Readonly<{ after: string | null; prefix: string }>,
    visit: (sku: string, spans: Span[]) => void,
  ): string | null {
    for (let { after } = range; ; ) {
      const found = this.archive.spansFrom(after === null ? range.prefix : `${after}\0`, SPANS_PER_READ);
      if (found.length === 0) return null;
      for (const [sku, spans] of found) {
        if (!sku.startsWith(range.prefix)) return null;
        visit(sku, spans);
        after = sku;
        this.work += spans.length * 4;
        if (this.work >= PAGE_WORK) return after;
      }
    }
  }

  entries(span: Span, since?: number): LedgerEntry[] {
    const entries = this.archive.entries(span, since, this.slabs);
    this.work += entries.length;
    if (this.slabs.size > PAGE_WORK / 8) this.slabs.clear();
    return entries;
  }
}
