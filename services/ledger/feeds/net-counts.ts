import { sum } from '../../../domain/sum';
import type { Ledger } from '../ledger';
import { countedAt, impliedLevel, isReported, type Position } from '../stock/position';
import type { Sku } from '../stock/sku';
import { logPick, openPickLog, readPickLog, unclaimedIn } from './pick-log';
import type { Pick } from './pick-matching';

// A net count leaves out what is on order. By how much it falls below the book is logged as a pick, and matching then
// tells which of those units are for open orders. An event that arrives after a count that holds it restates that fall.

/** Logs the newest count. Call it before the count changes the position. */
export function logNetCount(ledger: Ledger, sku: Sku, position: Position, at: number, fall: number): void {
  const { newest } = position;
  if (newest && fall === 0) return;
  if (newest && countsOf(ledger, sku, position).length === 0) {
    const log = openPickLog(ledger, sku);
    log.countsAfter = Math.max(log.countsAfter, newest.at);
  }
  const released = takeCancelled(ledger, sku, position);
  logPick(ledger, sku, position, at, newest ? 'count' : 'firstCount', fall).used -= released;
}

/** Runs a change of an order, and notes the picks that it leaves without one. */
export function noteCancelledPicks(ledger: Ledger, sku: Sku, change: () => void): void {
  const log = readPickLog(ledger, sku);
  const before = log?.picks.some(({ source, open }) => source === 'count' && open > 0) && unclaimedIn(ledger, sku, log);
  change();
  if (!log || !before) return;
  for (const [pick, units] of unclaimedIn(ledger, sku, log))
    pick.cancelled += Math.max(0, units - (before.get(pick) ?? 0));
}

/**
 * A warehouse puts a cancelled order's units back in its count, which would hide the new orders that it takes off in
 * the same one. So the next count that differs from the book is taken to have fallen by those units more. Where
 * another warehouse may ship the new orders, that guess would offer too much.
 */
function takeCancelled(ledger: Ledger, sku: Sku, position: Position): number {
  const counts = countsOf(ledger, sku, position).filter(({ cancelled }) => cancelled > 0);
  const hasRival = (other: Position): boolean => other.warehouse !== position.warehouse && isReported(other);
  if (counts.length === 0 || sku.row.positions.some(hasRival)) return 0;
  const unclaimed = unclaimedIn(ledger, sku, openPickLog(ledger, sku));
  let released = 0;
  for (const count of counts) {
    const units = Math.min(count.cancelled, unclaimed.get(count) ?? 0);
    count.used += units;
    count.cancelled = 0;
    released += units;
  }
  return released;
}

/** Logs a count that is older than another. `level` is its quantity plus the movements after it. */
export function logSupersededCount(ledger: Ledger, sku: Sku, position: Position, at: number, level: number): void {
  const counts = countsOf(ledger, sku, position);
  if (counts.length === 0 || at <= (readPickLog(ledger, sku)?.countsAfter ?? at)) return;
  const laterFalls = sum(counts, (count) => (count.at > at ? count.units : 0));
  const fall = impliedLevel(position, ledger.context.settings) - (level - laterFalls);
  const first = counts.find(({ source }) => source === 'firstCount');
  const isFirst = first !== undefined && at < first.at;
  if (isFirst) first.source = 'count';
  logPick(ledger, sku, position, at, isFirst ? 'firstCount' : 'count', fall);
  restateFall(ledger, sku, position, at + 1, -fall);
}

/** The book just before the first count from `at` on has turned out to be higher by `delta`. */
export function restateFall(ledger: Ledger, sku: Sku, position: Position, at: number, delta: number): void {
  const accepted = at <= (countedAt(position) ?? -1) ? [ledger.memory.timeOfCountHolding(sku, position, at)] : [];
  const logged = countsOf(ledger, sku, position).map((count) => count.at);
  const times = [...accepted, ...logged, position.newest?.at ?? at].filter((time) => time >= at);
  const time = Math.min(...times);
  // Without the count's own fall, a rise of it could be mistaken for a pick.
  const isForgotten =
    !logged.includes(time) && (time <= (readPickLog(ledger, sku)?.countsAfter ?? 0) || position.counts <= 1);
  if (delta < 0 || (delta > 0 && !isForgotten)) logPick(ledger, sku, position, time, 'count', delta);
}

/** A later count takes over the fall of one that is undone. With none, returns the picks that are used for good. */
export function forgetNetCount(ledger: Ledger, sku: Sku, position: Position, at: number): number {
  const count = countsOf(ledger, sku, position).find((each) => each.at === at);
  if (!count) return 0;
  const log = openPickLog(ledger, sku);
  log.picks.splice(log.picks.indexOf(count), 1);
  const later = position.newest && position.newest.at > at ? position.newest.at : null;
  if (later === null) return Math.max(0, count.used);
  const next = logPick(ledger, sku, position, later, 'count', count.units);
  next.used += count.used;
  if (count.source === 'firstCount') next.source = count.source;
  return 0;
}

export function countsOf(ledger: Ledger, sku: Sku, position: Position): Pick[] {
  const picks = readPickLog(ledger, sku)?.picks ?? [];
  return picks.filter((pick) => pick.source !== 'increment' && sku.row.positions[pick.position] === position);
}
