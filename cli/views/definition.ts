import type { Stock } from '../../schemas/queries/stock-views';
import { safeText } from '../output';

/** One sentence on what a SKU stands for. */
export function describeDefinition(sku: string, definition: NonNullable<Stock['definition']>): string {
  if (definition.type === 'untracked') return safeText(`${sku} is not tracked, so it has no stock or availability.`);
  if (definition.type === 'name') return safeText(`${sku} is another name for ${definition.sku}.`);
  const parts = definition.parts.map((part) => `${part.quantity} x ${part.sku}`);
  return safeText(`${sku} is a kit of ${parts.join(', ')}.`);
}
