import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import { rowKey, table } from '../../runtime/table';
import { BID_VERDICTS } from '../../schemas/queries/auctions';
import { lotShape } from './lot';

const wallet = record('Wallet', {
  currency: identifier,
  onFile: integer,
  /** When the money on file last grew, which says whether it came in time for a deadline. */
  creditedAt: time,
  /** All that was ever paid in. Limiting it keeps every sum made from it exact. */
  paidIn: integer,
  /** How many of this bidder's escrows are short, so that most deposits need not look for any. */
  debts: integer,
});
export type Wallet = Infer<typeof wallet>;

const account = record('Account', { bidder: identifier, strikes: integer, wallets: list(wallet), auditSteps: integer });
export type Account = Infer<typeof account>;

export const TABLES = {
  lots: table('lots', lotShape),
  /** By lot and event id. They live outside the lot, so that a bid's cost does not grow with their number. */
  bids: table(
    'bids',
    record('Bid', {
      eventId: identifier,
      bidder: identifier,
      amount: integer,
      occurredAt: time,
      verdict: oneOf(...BID_VERDICTS),
    }),
  ),
  /** One for each lot that is pending or open, in the order of their ends. */
  closeTimers: table('bells', record('CloseTimer', { lotId: identifier, endsAt: time, fired: flag }), {
    dueAt: (closeTimer) => (closeTimer.fired ? null : closeTimer.endsAt),
  }),
  /** One for each escrow that is short, by bidder, currency and deadline. */
  debts: table('debts', record('Debt', { lotId: identifier, payBy: time }), { dueAt: (debt) => debt.payBy }),
  accounts: table('accounts', account),
  preferences: table(
    'preferences',
    record('Preferences', { realtime: flag, digestTo: optional(identifier), occurredAt: time }),
  ),
  audit: table('audit', record('AuditRow', { step: integer, at: time, action: text, detail: text })),
  /** The payments and commands that have counted. They never expire, since a repeat would count money twice. */
  counted: table('counted', flag),
};

/** A number as a part of a key, which sorts as the number does. */
export function sortable(value: number): string {
  return String(Math.max(0, value)).padStart(16, '0');
}

export function auditKey(of: 'lot' | 'bidder', id: string, step: number): string {
  return rowKey(of, id, sortable(step));
}
