import type { Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import type { RequestAnswer } from '../../schemas/messages/orders';
import { type Claim, hasExpired, type Line, type Order } from './order';
import type { LineProgress, Progress } from './progress';

type Policy = Settings['orders']['onShortage'];

/** Makes the claims' open units match what each line has left, with a new claim for any rise. */
export function adjustClaims(order: Order, progress: Progress, policy: Policy): void {
  const ended = hasExpired(order) || order.lot?.defaulted === true;
  for (const { line, ordered, shipped, left } of progress.lines) {
    const rise = (ended ? 0 : left) - sum(line.claims, (claim) => claim.open);
    if (rise < 0) shrink(line, -rise);
    const quantity = ended ? 0 : Math.max(rise, ordered - (line.claims.at(-1)?.upTo ?? 0));
    if (quantity > 0) {
      // A lot's units are reserved before its order exists.
      const state = order.lot ? 'reserved' : 'asked';
      const open = Math.max(0, rise);
      line.claims.push({ id: order.nextClaim++, quantity, upTo: ordered, open, firm: false, state, published: false });
    }
    if (order.accepted || policy === 'backorder' || shipped > 0) {
      for (const claim of line.claims) claim.firm ||= isUndecided(claim);
    }
  }
}

/** The newest claims give way first, since they are the ones that may still be short. */
function shrink(line: Line, units: number): void {
  let rest = units;
  for (const claim of line.claims.toReversed()) {
    const given = Math.min(rest, claim.open);
    claim.open -= given;
    rest -= given;
  }
}

export type Answer = Readonly<{ request: number; answer: RequestAnswer }>;

/** Takes the ledger's answers in the order in which they came. A claim that is decided stays so. */
export function answerClaims(order: Order, answers: readonly Answer[]): void {
  // Ids count up from zero, so an array serves as their index.
  const byId = new Array<Claim | undefined>(order.nextClaim);
  for (const { claims } of order.lines) for (const claim of claims) byId[claim.id] = claim;
  for (const { request: id, answer } of answers) {
    const claim = byId[id];
    if (claim && isUndecided(claim) && answer !== 'giveWay')
      claim.state = answer === 'doubted' ? 'backordered' : answer;
  }
}

export function isUndecided({ state }: Claim): boolean {
  return state === 'asked' || state === 'short';
}

/** A claim that became firm while the answer `short` was on its way will be answered again. */
function isAwaited({ state, firm }: Claim): boolean {
  return state === 'asked' || (state === 'short' && firm);
}

function awaitsLedger(order: Order): boolean {
  return order.lines.some((line) => line.claims.some(isAwaited));
}

/** Short claims are rejected together, once all are answered, so that one apology can name them all. */
export function hasShortfall(order: Order): boolean {
  return order.lines.some((line) => line.claims.some((claim) => claim.state === 'short')) && !awaitsLedger(order);
}

/** Rejects the short claims and, under `cancel-order`, whatever else has not shipped. Returns how many were short. */
export function rejectShortfall(order: Order, lines: readonly LineProgress[], policy: Policy): number {
  let short = 0;
  for (const line of order.lines) {
    for (const claim of line.claims.filter(({ state }) => state === 'short')) {
      // A claim that was cancelled in the meantime has nothing left to refund or to be sorry for.
      if (claim.open === 0) claim.state = 'reserved';
      else {
        reject(order, line, claim);
        short++;
      }
    }
  }
  if (short === 0 || policy !== 'cancel-order') return short;
  for (const { line } of lines.filter(({ shipped }) => shipped === 0)) {
    for (const claim of line.claims.filter(({ open }) => open > 0)) reject(order, line, claim);
  }
  return short;
}

function reject(order: Order, line: Line, claim: Claim): void {
  Object.assign(claim, { state: 'rejected', quantity: claim.open, open: 0, published: false } satisfies Partial<Claim>);
  line.rejectedAfter = order.updates.length;
}
