import { type AuctionSettings, type FeeSchedule, PERCENT_SCALE } from '../../domain/settings/auctions';
import type { ExtraFee } from '../../schemas/topics/settlement';

/** `amountDue` is the sum of the other three, exactly. */
export type Charges = { amountDue: number; sellerPayout: number; platformFee: number; fees: ExtraFee[] };

type Rate = Omit<FeeSchedule['fees'][number], 'name' | 'payer'>;

const WHOLE = BigInt(100 * PERCENT_SCALE);

export function scheduleFor(settings: AuctionSettings, currency: string): FeeSchedule {
  return (Object.hasOwn(settings.currencies, currency) && settings.currencies[currency]) || settings;
}

export function chargesFor(price: number, schedule: FeeSchedule): Charges {
  const commission = feeAt(price, {
    percent: schedule.commissionPercent,
    tiers: schedule.commissionTiers,
    flat: 0,
    minimum: schedule.commissionMinimum,
    cap: schedule.commissionCap,
  });
  // A seller's fees stop at the price, because a payout cannot be negative.
  const platformFee = Math.min(commission, price);
  const charges: Charges = { amountDue: price, sellerPayout: price - platformFee, platformFee, fees: [] };
  for (const { name, payer, ...rate } of schedule.fees) {
    const amount = payer === 'buyer' ? feeAt(price, rate) : Math.min(feeAt(price, rate), charges.sellerPayout);
    if (payer === 'buyer') charges.amountDue += amount;
    else charges.sellerPayout -= amount;
    charges.fees.push({ name, payer, amount });
  }
  return charges;
}

/** Each tier's percentage applies to the part of the price above its threshold. The sum is rounded once, half up. */
function feeAt(price: number, { percent, tiers, flat, minimum, cap }: Rate): number {
  let scaled = 0n;
  let rest = price;
  for (const tier of [{ above: 0, percent }, ...tiers].reverse()) {
    if (rest <= tier.above) continue;
    scaled += BigInt(rest - tier.above) * BigInt(Math.round(tier.percent * PERCENT_SCALE));
    rest = tier.above;
  }
  const fee = Math.max(minimum, flat + Number((scaled + WHOLE / 2n) / WHOLE));
  return Math.min(fee, cap ?? fee);
}
