import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import type { LotView } from '../../schemas/queries/auctions';
import type { Asset, Settlement } from '../../schemas/topics/settlement';
import { isListed, type Lot } from './lot';

export function settlementOf(lot: Lot): Settlement {
  const { sale } = lot;
  // A reversed sale owes nobody anything, but still says who had won and at what price.
  const standing = lot.status === 'sold' ? sale : null;
  return {
    lotId: lot.lotId,
    status: lot.status,
    seller: lot.seller,
    currency: lot.currency,
    startPrice: lot.startPrice,
    reservePrice: lot.reservePrice,
    endsAt: lot.endsAt,
    closedAt: lot.closedAt,
    winner: sale?.winner ?? null,
    price: sale?.price ?? null,
    escrow: sale?.escrow ?? null,
    amountDue: standing?.amountDue ?? 0,
    paid: lot.paid,
    depositApplied: sale?.depositApplied ?? 0,
    platformFee: standing?.platformFee ?? 0,
    sellerPayout: standing?.sellerPayout ?? 0,
    fees: standing?.fees ?? [],
    payBy: sale?.escrow === 'pending_deposit' ? sale.payBy : null,
    reversedAt: sale?.reversedAt ?? null,
    orderId: sale ? lot.lotId : null,
    relistedAs: lot.relistedAs,
    assets: assetsOf(lot),
  };
}

function assetsOf(lot: Lot): Asset[] {
  return lot.assets.flatMap(({ sku, quantity, ...progress }) => {
    const shipped = Math.min(progress.shipped, quantity);
    const kept = isListed(lot) || lot.status === 'sold' ? Math.max(0, quantity - shipped - progress.cancelled) : 0;
    const parts: Asset[] = [
      { sku, quantity: kept, state: isListed(lot) ? 'listed' : 'sold_pending_shipment' },
      { sku, quantity: shipped, state: 'shipped' },
      { sku, quantity: quantity - kept - shipped, state: 'released' },
    ];
    return parts.filter((part) => part.quantity > 0);
  });
}

export function viewOf(lot: Lot): LotView {
  const settlement = settlementOf(lot);

  return {
    ...settlement,
    endsAt: formatTime(settlement.endsAt),
    closedAt: formatOptionalTime(settlement.closedAt),
    payBy: formatOptionalTime(settlement.payBy),
    reversedAt: formatOptionalTime(settlement.reversedAt),
    leader: lot.leader && { bidder: lot.leader.bidder, amount: lot.leader.amount },
  };
}
