import { tooFarAhead } from './arrival';
import type { Place } from './levels';
import type { MessageContext } from './service';
import { lookAlikeFault, resolveChannel, resolveWarehouse } from './settings/names';

/**
 * Checks what counts, increments and snapshot ends have in common. Returns the warehouse and channel under their own
 * names, or null if the record has been refused.
 */
export function admitStock(context: MessageContext, named: Place, statedAt: number): Place | null {
  const { settings } = context;
  const warehouse = resolveWarehouse(settings, named.warehouse);
  const channel = named.channel === null ? null : resolveChannel(settings, named.channel)?.name;
  if (channel === undefined) return refuse(context, `the channel "${named.channel}" is not in the settings`);
  const fault = warehouse.looksLike === null ? tooFarAhead(statedAt, context.loggedAt) : lookAlikeFault(warehouse);
  return fault === null ? { warehouse: warehouse.name, channel } : refuse(context, fault);
}

function refuse(context: MessageContext, cause: string): null {
  context.refuse(cause);
  return null;
}
