import type { RequestAnswer } from '../../../schemas/messages/orders';

// A reservation request asks for units of one SKU, for an order line or a lot. These are all the rules for answering
// one. requests.ts applies them, and the orders service decides what an answer means for the order.
// A group is a set of requests that are wanted all or none: a lot's SKUs, a kit's parts, or a `cancel-order` order.

/** Every request starts as `parked`, and most leave that state at once. They are stored by position. */
export const REQUEST_STATES = ['granted', 'parked', 'short', 'doubted'] as const;
export type RequestState = (typeof REQUEST_STATES)[number];

/** The answers that each state allows, and the state that each leads to. */
export const MOVES: Readonly<Record<RequestState, Partial<Record<RequestAnswer, RequestState>>>> = {
  /**
   * Nothing is reserved. It waits for the input that was queued before it, and for undecided groups. That is a moment
   * unless a service is behind, and 15 minutes at most (`TIMEOUT_MS` in queue.ts).
   */
  parked: {
    reserved: 'granted',
    backordered: 'granted',
    unmatched: 'granted',
    doubted: 'doubted',
    short: 'short',
    giveWay: 'parked',
  },
  /** Nothing is reserved. The line may have been refunded by now, so stock that arrives does not change this. */
  short: { reserved: 'granted', backordered: 'granted', unmatched: 'granted' },
  /** Its units are reserved, and a person is asked about it until stock covers it. */
  doubted: { reserved: 'granted' },
  /** Its units are reserved. They are tentative for as long as its group is undecided. */
  granted: {},
};

export function holdsUnits(state: RequestState): boolean {
  return state === 'granted' || state === 'doubted';
}

export type Cover = Readonly<{
  /** The free stock of the positions that serve the request. */
  free: number;
  /** How many more units the seller allows to be backordered. */
  ahead: number;
  /** Whether any warehouse has counted the SKU. */
  counted: boolean;
}>;

/** The answer to give without waiting, or null if the request stays as it is. A firm one is reserved even if short. */
export function answerNow(state: RequestState, units: number, firm: boolean, cover: Cover): RequestAnswer | null {
  if (holdsUnits(state) || (state === 'short' && !firm)) return null;
  if (units === 0 || units <= cover.free) return 'reserved';
  if (units <= cover.free + cover.ahead) return 'backordered';
  if (!firm) return null;
  return cover.counted ? 'backordered' : 'unmatched';
}

export type Prospects = Cover &
  Readonly<{
    /** How much more stock there is on the most favourable reading of what is known. */
    doubt: number;
    /** The units that other groups hold and may yet give up. */
    tentative: number;
    /** Whether the request belongs to a group, and one of those others is older. */
    behindOlderGroup: boolean;
    /** Whether the request has waited as long as it may. The input before it, or a group, is then still undecided. */
    timedOut: boolean;
  }>;

/**
 * The answer for a parked request once the input before it has been applied, or null if it must wait on. A refund is
 * final, so it is `short` only if nothing that is known could cover it.
 */
export function answerAfterWait(units: number, prospects: Prospects): RequestAnswer | null {
  const { doubt, tentative, counted, timedOut } = prospects;
  const free = prospects.free + prospects.ahead;
  // Two groups that waited for each other's units would wait for ever, so the younger holds nothing while it waits.
  const wait = prospects.behindOlderGroup ? 'giveWay' : null;
  if (units <= free) return units <= prospects.free ? 'reserved' : 'backordered';
  if (units <= free + tentative && !timedOut) return wait;
  if (!counted) return 'unmatched';
  if (units <= free + doubt || timedOut) return 'doubted';
  return units <= free + doubt + tentative ? wait : 'short';
}

/** Of the doubted requests on the same positions, oldest first, those that stock covers. All of them are reserved. */
export function coveredDoubts<T extends Readonly<{ units: number }>>(doubted: readonly T[], free: number): T[] {
  let stock = doubted.reduce((total, { units }) => total + units, free);
  return doubted.filter(({ units }) => {
    if (units > 0 && units > stock) return false;
    stock -= units;
    return true;
  });
}
