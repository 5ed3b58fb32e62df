import { tooFarAhead } from './arrival';
import type { MessageContext } from './service';

/**
 * Checks what counts, increments and snapshot ends have in common. Returns the channel under its own name, null for
 * shared stock, or undefined if the record has been refused.
 */
export function admitStock(
  context: MessageContext,
  channel: string | null,
  statedAt: number,
): string | null | undefined {
  const name = channel === null ? null : context.settings.channelsByName.get(channel)?.name;
  const cause =
    name === undefined ? `the channel "${channel}" is not in the settings` : tooFarAhead(statedAt, context.loggedAt);
  if (cause === null) return name;
  context.refuse(cause);
  return undefined;
}
