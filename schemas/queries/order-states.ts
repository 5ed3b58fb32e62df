/** `unplaced` has had other events, but no `placed` yet. `expired` is a hold that was not paid in time. */
export const ORDER_STATUSES = ['unplaced', 'open', 'stranded', 'expired', 'replaced', 'closed'] as const;

/** Each unit of a line is in one of these. `pending` waits for the ledger's answer, and `returned` had been shipped. */
export const LINE_STATES = [
  'pending',
  'reserved',
  'backordered',
  'doubted',
  'unmatched',
  'shipped',
  'returned',
  'cancelled',
  'expired',
  'replaced',
  'rejected',
] as const;
export type LineState = (typeof LINE_STATES)[number];
export type StateUnits = Readonly<{ state: LineState; quantity: number }>;

/** An order is listed under its status, and under the state of each of its units. */
export const ORDER_FILTERS = [...new Set([...ORDER_STATUSES, ...LINE_STATES])];
