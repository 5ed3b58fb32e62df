import { z } from 'zod';
import { MAX_MONEY } from '../../schemas/values';

/** Percentages are counted in millionths, so that fees need no floating point. */
export const PERCENT_SCALE = 1e6;
const MAX_TIERS = 20;
const MAX_EXTRA_FEES = 10;

const amount = z.int().min(0).max(MAX_MONEY);
const percent = z
  .number()
  .min(0)
  .max(100)
  .refine((value) => Math.round(value * PERCENT_SCALE) / PERCENT_SCALE === value, 'use at most 6 decimal places');

const tiers = z
  .array(z.strictObject({ above: amount, percent }))
  .max(MAX_TIERS)
  .refine((all) => all.every(({ above }, at) => above > (all[at - 1]?.above ?? -1)), 'list tiers by rising "above"');

const extraFee = z
  .strictObject({
    name: z.string().min(1).max(64),
    payer: z.enum(['buyer', 'seller']),
    percent: percent.default(0),
    tiers: tiers.default([]),
    flat: amount.default(0),
    minimum: amount.default(0),
    cap: amount.optional(),
  })
  .refine((fee) => fee.minimum <= (fee.cap ?? MAX_MONEY), { path: ['cap'], error: 'is below the minimum' });

const schedule = z
  .strictObject({
    commissionPercent: percent.default(10),
    commissionTiers: tiers.default([]),
    commissionMinimum: amount.default(0),
    commissionCap: amount.optional(),
    fees: z
      .array(extraFee)
      .max(MAX_EXTRA_FEES)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'give each fee its own name')
      .default([]),
  })
  .refine((own) => own.commissionMinimum <= (own.commissionCap ?? MAX_MONEY), {
    path: ['commissionCap'],
    error: 'is below commissionMinimum',
  });
export type FeeSchedule = z.infer<typeof schedule>;

export const auctionSettings = schedule.safeExtend({
  /** Thresholds are in minor units, which differ between currencies, so a currency may have a schedule of its own. */
  currencies: z.record(z.string().min(1), schedule).default({}),
  topUpDays: z.number().positive().max(365).default(7),
  strikeLimit: z.int().min(1).default(3),
  relistLimit: z.int().min(0).max(100).default(0),
  digestMinutes: z.number().min(0).max(10_080).default(60),
});
export type AuctionSettings = z.infer<typeof auctionSettings>;
