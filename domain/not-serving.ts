import type { Explained } from '../schemas/queries/stock-views';

/** Why a channel is not offered a position's units, in the words of both the command and the console. */
export function whyNotServing({
  warehouse,
  channel,
  why,
}: Explained['channels'][number]['notServing'][number]): string {
  switch (why) {
    case 'not_sellable':
      return `in ${warehouse}, which is not sellable`;
    case 'set_aside':
      return `in ${warehouse}, set aside for ${channel}`;
    case 'other_warehouse':
      return `in ${warehouse}, which does not serve this channel`;
  }
}
