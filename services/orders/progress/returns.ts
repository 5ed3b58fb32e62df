import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import type { DatedUnits } from '../../../schemas/messages/ledger-orders';
import { DAY_MS } from '../../../schemas/values';
import type { Line, Order, Update } from '../order';
import { dated, type LineProgress } from './line-progress';
import { chronologically, type Named, type Naming } from './naming';

/** How long a trusted carrier's word keeps a return on sale. */
export const ANNOUNCEMENT_MS = 14 * DAY_MS;

/** `line` is null if the event did not say which of the SKU's lines came back. */
export type Returned = Readonly<DatedUnits & { line: Line | null }>;

/** What has come back to the shelf, what is on sale because it is on its way, and all that has come back, sellable or not. */
export type Returns = Readonly<{ returns: Returned[]; announced: Returned[]; received: readonly Counted[] }>;

/** One update's share of one SKU. With no line it is about any of the SKU's lines, and with no quantity, all units. */
type Item = Readonly<{ update: Update; line: LineProgress | null; quantity: number | null; unsellable: number }>;
/** `unsellable` is the part of `units` that is not restocked. */
type Counted = Readonly<{ update: Update; line: LineProgress | null; units: number; unsellable: number }>;

/** For each SKU that has shipped. */
export function returnsOf(order: Order, naming: Naming): Map<string, Returns> {
  const result = new Map<string, Returns>();
  const [named, stated] = [returnsBySku(naming.named), returnsBySku(naming.stated)];
  const [whole, statedWhole] = [naming.whole.filter(isAboutReturn), naming.statedWhole.filter(isAboutReturn)];
  const announcedUnder = new Set(order.updates.flatMap((each) => (isAnnouncement(each) && each.reference) || []));
  for (const [sku, lines] of groupBy(naming.lines, ({ line }) => line.sku)) {
    if (lines.every(({ shipped }) => shipped === 0)) continue;
    const uncounted = whole.filter((update) => !lines.some((line) => naming.counted(update).has(line)));
    const items = itemsOf(named.get(sku), uncounted);
    const announcements = items.filter(({ update }) => isAnnouncement(update));
    const receipts = items.filter(({ update }) => !isAnnouncement(update));
    const tally = new ReturnTally(lines);
    countReceipts(tally, receipts, announcements, announcedUnder);
    // With no references to pair them by, receipts confirm announcements unit for unit. A shop's are never a carrier's.
    const unreferenced = sum(tally.counted, ({ update, units }) => (update.reference === null ? units : 0));
    const statedOnly = countStated(tally, itemsOf(stated.get(sku), statedWhole));
    countAnnouncements(tally, announcements, receipts, { unreferenced, statedOnly }, order.checkedAt);
    const received = tally.counted.filter(({ update }) => !isAnnouncement(update));
    result.set(sku, { returns: tally.restocked('returned'), announced: tally.restocked('return_announced'), received });
  }
  return result;
}

function returnsBySku(named: readonly Named[]): Map<string, Named[]> {
  const aboutReturns = named.filter(({ update }) => isAboutReturn(update));
  return groupBy(aboutReturns, ({ sku }) => sku);
}

function itemsOf(named: readonly Named[] | undefined, whole: readonly Update[]): Item[] {
  return [...(named ?? []), ...whole.map((update) => ({ update, lines: [], quantity: null }))]
    .map(({ update, lines: [line, other], quantity }) => {
      return { update, line: (!other && line) || null, quantity, unsellable: update.unsellable };
    })
    .sort((a, b) => chronologically(a.update, b.update));
}

/** Counts one SKU's returns. No more comes back than was shipped, of the SKU or of the one line. */
class ReturnTally {
  readonly counted: Counted[] = [];
  private room: number;
  private readonly roomOf: Map<LineProgress | null, number>;

  constructor(readonly lines: readonly LineProgress[]) {
    this.room = sum(lines, ({ shipped }) => shipped);
    this.roomOf = new Map(lines.map((line) => [line, line.shipped]));
  }

  count({ update, line, quantity, unsellable }: Item, less = 0): number {
    const wanted = (quantity ?? this.outAt(update.movedAt)) - less;
    const lineRoom = this.roomOf.get(line) ?? Infinity;
    const units = Math.max(0, Math.min(wanted, this.room, lineRoom));
    this.room -= units;
    this.roomOf.set(line, lineRoom - units);
    this.counted.push({ update, line, units, unsellable: update.restock ? Math.min(units, unsellable) : units });
    return units;
  }

  /** The units that were with the buyer at a time. */
  outAt(time: number): number {
    const shipped = sum(this.lines, ({ shipments }) => sum(shipments, ({ at, units }) => (at <= time ? units : 0)));
    return shipped - sum(this.counted, ({ update, units }) => (update.movedAt <= time ? units : 0));
  }

  restocked(kind: Update['kind']): Returned[] {
    return this.counted
      .filter(({ update, units, unsellable }) => update.kind === kind && units > unsellable)
      .map(({ update, line, units, unsellable }) => ({
        ...dated(update, units - unsellable),
        line: line?.line ?? null,
      }));
  }
}

/** A receipt with no lines is of what was announced under its reference, if anything was. */
function countReceipts(tally: ReturnTally, receipts: Item[], announcements: Item[], announcedUnder: Set<string>): void {
  for (const receipt of receipts) {
    const { reference } = receipt.update;
    if (receipt.quantity !== null || reference === null || !announcedUnder.has(reference)) tally.count(receipt);
    else {
      for (const announced of announcements.filter(({ update }) => update.reference === reference)) {
        const quantity = announced.quantity ?? tally.outAt(announced.update.movedAt);
        tally.count({ ...announced, update: receipt.update, quantity });
      }
    }
  }
}

/** Counts what a state says has come back beyond what the events do, and returns how many units that is. */
function countStated(tally: ReturnTally, items: readonly Item[]): number {
  if (items.length === 0) return 0;
  const own = new ReturnTally(tally.lines);
  for (const item of items) own.count(item);
  const reported = new Map<LineProgress | null, number>();
  for (const { line, units } of tally.counted) reported.set(line, (reported.get(line) ?? 0) + units);
  let reportedUnsellable = sum(tally.counted, ({ unsellable }) => unsellable);
  let more = 0;
  for (const { update, line, units, unsellable } of own.counted.toSorted((a, b) => Number(!a.line) - Number(!b.line))) {
    let rest = units;
    for (const from of line ? [line, null] : [...reported.keys()]) {
      const met = Math.min(rest, reported.get(from) ?? 0);
      reported.set(from, (reported.get(from) ?? 0) - met);
      rest -= met;
    }
    const metUnsellable = Math.min(units - rest, unsellable, reportedUnsellable);
    reportedUnsellable -= metUnsellable;
    more += tally.count({ update, line, quantity: rest, unsellable: unsellable - metUnsellable });
  }
  return more;
}

/** Counts the trusted announcements that have neither been confirmed nor run out. */
function countAnnouncements(
  tally: ReturnTally,
  announcements: readonly Item[],
  receipts: readonly Item[],
  unpaired: { unreferenced: number; statedOnly: number },
  checkedAt: number,
): void {
  const received = groupBy(receipts, ({ update }) => update.reference);
  const pair = (from: keyof typeof unpaired, wanted: number): number => {
    const units = Math.min(unpaired[from], wanted);
    unpaired[from] -= units;
    return units;
  };
  for (const announced of announcements) {
    const { line, quantity, update } = announced;
    const under = update.reference === null ? undefined : received.get(update.reference);
    if (under?.some((receipt) => line === null || receipt.line === null || receipt.line === line)) continue;
    let paired = update.reference === null ? pair('unreferenced', quantity ?? Infinity) : 0;
    paired += pair('statedOnly', (quantity ?? Infinity) - paired);
    if (update.trusted && update.movedAt + ANNOUNCEMENT_MS > checkedAt) tally.count(announced, paired);
  }
}

function isAnnouncement({ kind }: Update): boolean {
  return kind === 'return_announced';
}

export function isAboutReturn(update: Update): boolean {
  return update.kind === 'returned' || isAnnouncement(update);
}
