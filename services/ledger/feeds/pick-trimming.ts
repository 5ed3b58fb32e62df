import { WINDOW_MS } from '../counts/movement-memory';
import type { PickLog } from './pick-log';
import type { Matching, Pick } from './pick-matching';

/** These bound a row's size, and the work of an event. Older shipments keep the picks that they have. */
const MAX_SHIPMENTS = 16;
const MAX_PICKS = 200;

/** Drops what is too old or too much. The offsets of `matching` must have been booked. */
export function trimPickLog(log: PickLog, { taken, left }: Matching, now: number): void {
  const shipments = [...taken.keys()].filter(({ units }) => units > 0);
  for (const shipment of shipments.splice(0, shipments.length - MAX_SHIPMENTS)) {
    for (const { pick, units } of taken.get(shipment) ?? []) pick.used += units;
  }
  log.shipments = shipments;

  const inUse = new Set(shipments.flatMap((shipment) => (taken.get(shipment) ?? []).map(({ pick }) => pick)));
  log.picks.sort((a, b) => a.at - b.at);
  // Age goes by the newest pick too, so that a history from years ago loads like today's events.
  const oldBefore = Math.min(now, log.picks.at(-1)?.at ?? now) - WINDOW_MS;
  let excess = log.picks.length - MAX_PICKS;
  log.picks = log.picks.filter((pick) => {
    if (inUse.has(pick) || (pick.open > 0 && left.has(pick))) return true;
    const spent = pick.source === 'increment' && pick.units === pick.used;
    if (!spent && excess <= 0 && pick.at >= oldBefore) return true;
    excess--;
    if (pick.source !== 'increment') log.countsAfter = Math.max(log.countsAfter, pick.at);
    return false;
  });
  if (excess > 0) mergeOldest(log, inUse);
}

/** With very many picks waiting for their shipments, the oldest is dated with the next of its position. */
function mergeOldest(log: PickLog, inUse: ReadonlySet<Pick>): void {
  const [oldest, ...others] = log.picks.filter((pick) => !inUse.has(pick));
  const next = others.find(({ position, source }) => position === oldest?.position && source === oldest.source);
  if (!oldest || !next) return;
  next.units += oldest.units - oldest.used;
  if (next.source !== 'increment') log.countsAfter = Math.max(log.countsAfter, next.at);
  log.picks.splice(log.picks.indexOf(oldest), 1);
}
