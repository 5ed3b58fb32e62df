import { z } from 'zod';

export const auctionSettings = z.strictObject({
  commissionPercent: z.number().min(0).max(100).default(10),
  topUpDays: z.number().positive().max(365).default(7),
  strikeLimit: z.int().min(1).default(3),
  relistLimit: z.int().min(0).max(100).default(0),
});
