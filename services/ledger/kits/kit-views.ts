import type { Channel } from '../../../domain/settings';
import { toUnits } from '../../../runtime/codec/quantity';
import type { Definition } from '../../../schemas/messages/definition';
import type { ChannelSteps, StockView } from '../../../schemas/queries/ledger';
import type { SkuRow } from '../stock/sku';
import { allowedBy, partAvailability } from './kit-availability';
import type { StockedPart } from './parts';

export function definitionView(definition: Definition | null): StockView['definition'] {
  if (definition?.type !== 'kit') return definition;
  return { type: 'kit', parts: definition.parts.map(({ sku, quantity }) => ({ sku, quantity: toUnits(quantity) })) };
}

/** What each part allows on one channel, and the first of the scarcest. One that nobody has reported comes before all. */
export function partSteps(
  row: SkuRow,
  parts: readonly StockedPart[],
  channel: Channel,
): Pick<ChannelSteps, 'parts' | 'limitedBy'> {
  const steps = parts.map((part) => {
    const available = partAvailability(part, channel) ?? 0;
    return {
      sku: part.sku,
      quantity: toUnits(part.quantity),
      reported: part.stock?.reported ?? false,
      available: toUnits(available),
      allows: toUnits(allowedBy(row, part, available)),
    };
  });
  const [scarcest] = steps.toSorted((a, b) => Number(a.reported) - Number(b.reported) || a.allows - b.allows);
  return { parts: steps, limitedBy: scarcest?.sku ?? null };
}
