import { z } from 'zod';
import { MAX_TEMPLATE_LENGTH, templateFault } from '../apology';

const template = z
  .string()
  .min(1)
  .max(MAX_TEMPLATE_LENGTH, { abort: true })
  .superRefine((source, context) => {
    const fault = templateFault(source);
    if (fault !== null) context.addIssue(fault);
  });

export const orderSettings = z.strictObject({
  onShortage: z.enum(['cancel-line', 'cancel-order', 'backorder']).default('cancel-line'),
  trustedCarriers: z.array(z.string().min(1)).default([]),
  apology: z.strictObject({ subject: template.optional(), body: template.optional() }).optional(),
});
