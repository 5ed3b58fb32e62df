import { fromUnits } from '../runtime/codec/quantity';
import { REASONS } from '../schemas/topics/entry-reasons';
import type { MOVEMENTS } from '../schemas/topics/ledger-entries';
import { EFFECTS, type LedgerEntry } from '../schemas/topics/ledger-entry';

/** Why on hand changed, in the words of a stock report. */
export type Movement = (typeof MOVEMENTS)[number];

/** The ledger's words stand alone, or in brackets after the sender's own. */
const outcome = (...words: string[]): RegExp => new RegExp(`(?:^|\\()(?:${words.join('|')})\\)*$`);
const PICK = outcome(REASONS.picked, REASONS.putBack);
const RECEIPT_TAKEN_BACK = outcome('negative restock');
const RETURN_TAKEN_BACK = outcome('negative return');
const COUNT = outcome(REASONS.counted, `count of \\S+ ${REASONS.rebased}`);
const TRANSFER = new RegExp(`^(?:taken back: )?${REASONS.dispatched}| ${REASONS.byTransfer}$`);
const LOST = new RegExp(`^([\\d.]+) ${REASONS.lostInTransit}(?:, not ([\\d.]+))?$`);

const CORRECTIONS = new Map<string, Movement>([
  [REASONS.inCount, 'counted'],
  [REASONS.shippedAsPicked, 'picked'],
  [REASONS.pickCorrected, 'picked'],
  [REASONS.takenTwice, 'adjusted'],
  [REASONS.shipmentCorrected, 'shipped'],
  [REASONS.writtenOff, 'writtenOff'],
  [REASONS.writeOffCorrected, 'writtenOff'],
  [REASONS.returnCorrected, 'returned'],
  [REASONS.announcementEnded, 'returned'],
]);

export function onHandChange({ type, quantity }: LedgerEntry): number {
  return EFFECTS[type].onHand * quantity;
}

/** Null for an entry that leaves on hand as it is. A correction is the same movement as what it corrects. */
export function movementOf(entry: LedgerEntry): Movement | null {
  switch (entry.type) {
    case 'FULFILL':
      return 'shipped';
    case 'RETURN':
      return 'returned';
    case 'RESTOCK':
      return entry.cause === 'delivery' ? deliveryMovement(entry.reason ?? '') : 'received';
    case 'ADJUST':
      return CORRECTIONS.get(entry.reason ?? '') ?? adjustment(entry.cause, entry.reason ?? '');
    case 'RESERVE':
    case 'RELEASE':
    case 'NOTE':
      return null;
  }
}

function adjustment(cause: LedgerEntry['cause'], reason: string): Movement {
  switch (cause) {
    case 'count':
      return 'counted';
    case 'increment':
      if (PICK.test(reason)) return 'picked';
      return RECEIPT_TAKEN_BACK.test(reason) ? 'received' : RETURN_TAKEN_BACK.test(reason) ? 'returned' : 'adjusted';
    case 'repair':
      return COUNT.test(reason) || reason.includes(` (${REASONS.undone} `) ? 'counted' : 'adjusted';
    case 'delivery':
      return deliveryMovement(reason);
    case 'catalog':
      return 'catalogue';
    case 'order':
    case 'auction':
      return 'shipped';
  }
}

function deliveryMovement(reason: string): Movement {
  return TRANSFER.test(reason) ? 'transferred' : 'received';
}

/** Under `reportsPicks` an order's units leave by the warehouse's own report, and the ledger only releases them. */
export function departureOf({ type, reason }: LedgerEntry): 'shipped' | 'writtenOff' | null {
  if (type !== 'RELEASE' || !reason?.endsWith(REASONS.pickReported)) return null;
  return reason.startsWith('shipped') ? 'shipped' : 'writtenOff';
}

/** By how much a note raises what a transfer has lost on the way. */
export function lostInTransit({ type, cause, reason }: LedgerEntry): number {
  const match = type === 'NOTE' && cause === 'delivery' ? LOST.exec(reason ?? '') : null;
  return match ? fromUnits(Number(match[1])) - fromUnits(Number(match[2] ?? 0)) : 0;
}

/** By how much an entry changes what is on its way between the seller's warehouses. */
export function inTransitChange(entry: LedgerEntry): number {
  if (entry.cause !== 'delivery') return 0;
  return 0 - (movementOf(entry) === 'transferred' ? entry.quantity : lostInTransit(entry));
}
