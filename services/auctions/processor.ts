import assert from 'node:assert';
import type { Processor } from '../../domain/service';
import { moving } from '../../runtime/backup/relocation';
import { type Handlers, timer } from '../../runtime/service';
import { type AuctionsMessage, auctionsInbox } from '../../schemas/messages/auctions';
import { ordersInbox } from '../../schemas/messages/orders';
import { auctionEvents, orderEvents } from '../../schemas/topics/inbound';
import { answers, countOverdue } from './answers';
import { liftStrike, placeBid } from './bidding';
import { Books, type Refusal } from './books';
import { close, settleIfDue } from './closing';
import { passDeadline, takeDeposit, takeTopUp } from './escrow';
import { noteAnswer } from './holding';
import { lotsOverdue, Tally } from './metrics';
import { setPreferences } from './notifying';
import { listLot, sendClose, takeAnswer, withdraw } from './offering';
import { followOrder } from './reversal';
import { TABLES } from './tables';

/** A payment or a cancellation that is still queued when its deadline comes must be read first. */
const BEFORE_A_DEFAULT = [
  [auctionEvents, orderEvents],
  [auctionsInbox, ordersInbox],
];

export const processor: Processor<AuctionsMessage> = {
  inboxes: [auctionsInbox],
  tables: Object.values(TABLES),
  // A backup does not hold the `close` event that a timer sent, so every timer fires again after a restore.
  relocate: (to) => ({
    moves: [
      moving(TABLES.closeTimers, {
        move: (key, closeTimer) => to.putIn(TABLES.closeTimers, 0, key, { ...closeTimer, fired: false }),
      }),
    ],
  }),
  open(context): Handlers<AuctionsMessage> {
    const books = new Books(context);
    return {
      handle(message): void {
        const refusal = dispatch(books, message);
        if (refusal !== null) context.refuse(refusal);
      },
      finish(): void {
        const { tally } = books;
        const { now } = context;
        books.tally = new Tally();
        context.afterCommit(() => tally.report(now));
      },
      timers: [
        timer({ table: TABLES.closeTimers, fire: (key, closeTimer) => sendClose(books, key, closeTimer) }),
        timer({
          table: TABLES.debts,
          after: BEFORE_A_DEFAULT,
          fire(_key, { lotId }): void {
            const lot = books.lot(lotId);
            assert(lot.sale, `the lot ${lotId} has a debt, but no sale`);
            passDeadline(books, lot, lot.sale);
          },
        }),
      ],
      answers: answers(books),
      measure: () => lotsOverdue.inc(countOverdue(books, context.now)),
    };
  },
};

function dispatch(books: Books, message: AuctionsMessage): Refusal {
  switch (message.type) {
    case 'listed':
      return listLot(books, message);
    case 'deposit':
      return takeDeposit(books, message);
    case 'liftStrike':
      return liftStrike(books, message);
    case 'preferences':
      setPreferences(books, message);
      return null;
    case 'orderProgress':
      followOrder(books, message);
      return null;
    case 'giveWay': {
      const lot = books.lot(message.holdId);
      if (lot.status === 'pending') noteAnswer(books, lot, message.sku, 'givingWay');
      return null;
    }
    case 'assetsAnswer': {
      const lot = books.lot(message.holdId);
      takeAnswer(books, lot, message);
      settleIfDue(books, lot);
      return null;
    }
    default:
      return dispatchToLot(books, message);
  }
}

function dispatchToLot(
  books: Books,
  event: Extract<AuctionsMessage, { type: 'bid' | 'topped_up' | 'close' | 'withdrawn' }>,
): Refusal {
  const lot = books.lots.get(event.lotId);
  if (!lot) return `the lot ${event.lotId} has not been listed`;
  if (event.type === 'topped_up') return takeTopUp(books, lot, event);
  if (event.type === 'bid') placeBid(books, lot, event);
  else if (event.type === 'close') close(books, lot);
  else withdraw(books, lot, event);
  return null;
}
