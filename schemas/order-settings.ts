import { z } from 'zod';

export const orderSettings = z.strictObject({
  onShortage: z.enum(['cancel-line', 'cancel-order', 'backorder']).default('cancel-line'),
  trustedCarriers: z.array(z.string().min(1)).default([]),
});
