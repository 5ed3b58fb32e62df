import { majorUnits } from '../../domain/money';
import { sum } from '../../domain/sum';
import type { Connection } from '../../runtime/service';
import type { LotView } from '../../schemas/queries/auctions';
import { listLots } from './auctions';

/** `from` is inclusive and `to` is exclusive, so that periods which touch share no lot. */
export type Period = Readonly<{ from?: number; to?: number }>;

/** The lots that closed in the period, or whose sale was reversed in it, as they stand now. */
export async function* listSettlements(
  connection: Connection,
  { from = -Infinity, to = Infinity }: Period = {},
): AsyncGenerator<LotView[]> {
  const within = (at: string | null): boolean => at !== null && Date.parse(at) >= from && Date.parse(at) < to;
  for await (const page of listLots(connection))
    yield page.filter((lot) => within(lot.closedAt) || within(lot.reversedAt));
}

const money = (amount: (lot: LotView) => number) => (lot: LotView) => majorUnits(amount(lot), lot.currency);

function feesOf({ fees }: LotView, payer: 'buyer' | 'seller'): number {
  return sum(fees, (fee) => (fee.payer === payer ? fee.amount : 0));
}

/** The accountant's columns. Money is in major units, and a reversed sale shows zeros, so each column can be summed. */
export const SETTLEMENT_COLUMNS: Readonly<Record<string, (lot: LotView) => string>> = {
  lot: (lot) => lot.lotId,
  status: (lot) => lot.status,
  escrow: (lot) => lot.escrow ?? '',
  closed_at: (lot) => lot.closedAt ?? '',
  reversed_at: (lot) => lot.reversedAt ?? '',
  seller: (lot) => lot.seller,
  buyer: (lot) => lot.winner ?? '',
  currency: (lot) => lot.currency,
  price: money((lot) => (lot.status === 'sold' ? (lot.price ?? 0) : 0)),
  buyer_fees: money((lot) => feesOf(lot, 'buyer')),
  amount_due: money((lot) => lot.amountDue),
  paid: money((lot) => lot.paid),
  commission: money((lot) => lot.platformFee),
  seller_fees: money((lot) => feesOf(lot, 'seller')),
  seller_payout: money((lot) => lot.sellerPayout),
  fee_details: ({ fees, currency }) =>
    fees.map(({ name, payer, amount }) => `${name} (${payer}) ${majorUnits(amount, currency)}`).join('; '),
};
