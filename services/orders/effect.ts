import type { ApologyFacts } from '../../domain/apology';
import type { AuctionsMessage } from '../../schemas/messages/auctions';
import type { LedgerMessage } from '../../schemas/messages/ledger';
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import type { Alert, Outcome } from '../../schemas/topics/outbound';
import type { StandingRejection } from '../../schemas/topics/rejections';

/** What the rules ask to have done. They do none of it themselves; `handler.ts` does. */
export type Effect = Readonly<
  | { type: 'toLedger'; sku: string; message: LedgerMessage }
  | { type: 'toAuctions'; message: AuctionsMessage }
  | { type: 'toOrder'; message: OrdersMessageOf<'replaced' | 'event'> }
  | { type: 'outcome'; outcome: Outcome }
  | { type: 'rejection'; rejection: StandingRejection }
  | { type: 'alert'; kind: Alert['kind']; message: string; sku: string | null }
  /** So many lines were rejected for want of stock. Only an order's first rejection has an apology. */
  | { type: 'shortage'; lines: number; apology: ApologyFacts | null }
  | { type: 'deadLetter'; cause: string }
>;
