import assert from 'node:assert';
import type { Context } from '../../domain/service';
import { type Rows, rowKey, type Table } from '../../runtime/table';
import { auctionSettlements } from '../../schemas/topics/settlement';
import type { Lot } from './lot';
import { Tally } from './metrics';
import { type Account, auditKey, TABLES, type Wallet } from './tables';
import { settlementOf } from './views';

type RowsOf<K extends keyof typeof TABLES> = (typeof TABLES)[K] extends Table<infer T> ? Rows<T> : never;

/** The rows of the one partition, and the writes that every flow makes to them. */
export class Books {
  readonly lots: RowsOf<'lots'>;
  readonly bids: RowsOf<'bids'>;
  readonly closeTimers: RowsOf<'closeTimers'>;
  readonly debts: RowsOf<'debts'>;
  readonly accounts: RowsOf<'accounts'>;
  readonly preferences: RowsOf<'preferences'>;
  readonly audit: RowsOf<'audit'>;
  readonly counted: RowsOf<'counted'>;
  tally = new Tally();

  constructor(readonly context: Context) {
    this.lots = context.rows(TABLES.lots);
    this.bids = context.rows(TABLES.bids);
    this.closeTimers = context.rows(TABLES.closeTimers);
    this.debts = context.rows(TABLES.debts);
    this.accounts = context.rows(TABLES.accounts);
    this.preferences = context.rows(TABLES.preferences);
    this.audit = context.rows(TABLES.audit);
    this.counted = context.rows(TABLES.counted);
  }

  /** A lot that one of our own rows or messages names. */
  lot(lotId: string): Lot {
    const lot = this.lots.get(lotId);
    assert(lot, `the lot ${lotId} is referred to, but has no row`);
    return lot;
  }

  /** A producer may set any time, and cannot have done a thing later than the log heard of it. */
  timeOf(event: { occurredAt: number }): number {
    return Math.min(event.occurredAt, this.context.loggedAt);
  }

  /** Stores a lot that has changed, with the audit row that says how. */
  note(lot: Lot, action: string, detail: string): void {
    this.addAuditRow('lot', lot.lotId, ++lot.auditSteps, action, detail);
    this.lots.put(lot.lotId, lot);
  }

  noteAccount(account: Account, action: string, detail: string): void {
    this.addAuditRow('bidder', account.bidder, ++account.auditSteps, action, detail);
    this.accounts.put(account.bidder, account);
  }

  private addAuditRow(of: 'lot' | 'bidder', id: string, step: number, action: string, detail: string): void {
    this.audit.put(auditKey(of, id, step), { step, at: this.context.now, action, detail });
  }

  publish(lot: Lot): void {
    this.context.publish(auctionSettlements, settlementOf(lot));
  }

  /** Opens the account if need be. */
  account(bidder: string): Account {
    let account = this.accounts.get(bidder);
    if (!account) {
      account = { bidder, strikes: 0, wallets: [], auditSteps: 0 };
      this.accounts.put(bidder, account);
    }
    return account;
  }

  /** The wallet may be changed in place: it is stored when the batch ends. */
  wallet(bidder: string, currency: string): Wallet {
    const account = this.account(bidder);
    let wallet = account.wallets.find((own) => own.currency === currency);
    if (!wallet) {
      wallet = { currency, onFile: 0, creditedAt: 0, paidIn: 0, debts: 0 };
      account.wallets.push(wallet);
    }
    this.accounts.put(bidder, account);
    return wallet;
  }

  /** Runs `action` unless it has succeeded under this id before. One that was refused may be sent again. */
  once(id: readonly string[], action: () => Refusal): Refusal {
    const key = rowKey(...id);
    if (this.counted.get(key)) return null;
    const refusal = action();
    if (refusal === null) this.counted.put(key, true);
    return refusal;
  }
}

/** Why an event could not be used. Such an event changes nothing, and is dead-lettered. */
export type Refusal = string | null;
