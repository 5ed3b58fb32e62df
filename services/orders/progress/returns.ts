import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import type { DatedUnits } from '../../../schemas/messages/ledger-orders';
import { DAY_MS } from '../../../schemas/values';
import type { Order, Update } from '../order';
import type { LineProgress } from './line-progress';
import { chronologically, type Naming } from './naming';

/** How long a trusted carrier's word keeps a return on sale. */
export const ANNOUNCEMENT_MS = 14 * DAY_MS;

export type Returns = Readonly<{ returns: DatedUnits[]; announced: DatedUnits[] }>;

/** One update's share of one SKU. With no line it is about any of the SKU's lines, and with no quantity, all units. */
type Item = Readonly<{ update: Update; line: LineProgress | null; quantity: number | null }>;
type Counted = Readonly<{ update: Update; units: number }>;

/** For each SKU that has shipped: what has come back to the shelf, and what is on sale because it is on its way. */
export function returnsOf(order: Order, naming: Naming): Map<string, Returns> {
  const result = new Map<string, Returns>();
  if (!order.updates.some(isAboutReturn)) return result;
  const announcedUnder = new Set(order.updates.flatMap((each) => (isAnnouncement(each) && each.reference) || []));
  const aboutReturns = naming.named.filter(({ update }) => isAboutReturn(update));
  const namedOf = groupBy(aboutReturns, ({ sku }) => sku);
  const unnamed = naming.whole.filter(isAboutReturn).map((update) => ({ update, counted: naming.counted(update) }));
  for (const [sku, own] of groupBy(naming.lines, ({ line }) => line.sku)) {
    if (own.every(({ shipped }) => shipped === 0)) continue;
    const named = (namedOf.get(sku) ?? []).map(({ update, lines: [line, other], quantity }) => ({
      update,
      quantity,
      line: (!other && line) || null,
    }));
    const whole = unnamed
      .filter(({ counted }) => !own.some((line) => counted.has(line)))
      .map(({ update }) => ({ update, line: null, quantity: null }));
    const items = [...named, ...whole].sort((a, b) => chronologically(a.update, b.update));
    result.set(sku, returnsOfSku(own, items, announcedUnder, order.checkedAt));
  }
  return result;
}

function returnsOfSku(
  lines: readonly LineProgress[],
  items: readonly Item[],
  announcedUnder: ReadonlySet<string>,
  checkedAt: number,
): Returns {
  const announcements = items.filter(({ update }) => isAnnouncement(update));
  const receipts = items.filter(({ update }) => !isAnnouncement(update));
  const counted: Counted[] = [];
  // No more comes back than was shipped, of the SKU or of the one line.
  let room = sum(lines, ({ shipped }) => shipped);
  const roomOf = new Map<LineProgress | null, number>(lines.map((line) => [line, line.shipped]));
  const count = ({ update, line, quantity }: Item, less = 0): void => {
    const wanted = (quantity ?? outAt(lines, counted, update.movedAt)) - less;
    const lineRoom = roomOf.get(line) ?? Infinity;
    const units = Math.max(0, Math.min(wanted, room, lineRoom));
    room -= units;
    roomOf.set(line, lineRoom - units);
    counted.push({ update, units });
  };

  for (const receipt of receipts) {
    const { reference } = receipt.update;
    if (receipt.quantity !== null || reference === null || !announcedUnder.has(reference)) count(receipt);
    else {
      for (const announced of announcements.filter(({ update }) => update.reference === reference)) {
        const quantity = announced.quantity ?? outAt(lines, counted, announced.update.movedAt);
        count({ update: receipt.update, line: announced.line, quantity });
      }
    }
  }
  // With no references to pair them by, receipts confirm announcements unit for unit.
  let unpaired = sum(counted, ({ update, units }) => (update.reference === null ? units : 0));
  const received = new Map<string | null, Set<LineProgress | null>>();
  for (const { update, line } of receipts)
    received.set(update.reference, (received.get(update.reference) ?? new Set<LineProgress | null>()).add(line));
  for (const announced of announcements) {
    const { reference, trusted, movedAt } = announced.update;
    const paired = reference === null ? Math.min(unpaired, announced.quantity ?? unpaired) : 0;
    unpaired -= paired;
    const confirmed = reference !== null && confirms(received.get(reference), announced);
    if (trusted && !confirmed && movedAt + ANNOUNCEMENT_MS > checkedAt) count(announced, paired);
  }

  const restocked = (kind: Update['kind']): DatedUnits[] =>
    counted
      .filter(({ update, units }) => update.kind === kind && update.restock && units > 0)
      .map(({ update, units }) => ({ at: update.movedAt, warehouse: update.warehouse, units }));
  return { returns: restocked('returned'), announced: restocked('return_announced') };
}

/** Whether the lines that came back under an announcement's reference include its own. */
function confirms(received: ReadonlySet<LineProgress | null> | undefined, { line }: Item): boolean {
  return received !== undefined && (line === null || received.has(null) || received.has(line));
}

/** The units that were with the buyer at a time. */
function outAt(lines: readonly LineProgress[], counted: readonly Counted[], time: number): number {
  const shipped = sum(lines, ({ shipments }) => sum(shipments, ({ at, units }) => (at <= time ? units : 0)));
  return shipped - sum(counted, ({ update, units }) => (update.movedAt <= time ? units : 0));
}

function isAnnouncement({ kind }: Update): boolean {
  return kind === 'return_announced';
}

function isAboutReturn(update: Update): boolean {
  return update.kind === 'returned' || isAnnouncement(update);
}
