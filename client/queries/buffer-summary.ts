import type { Settings } from '../../domain/settings';
import type { Connection } from '../../runtime/service';
import type { ChannelStock } from '../../schemas/queries/ledger';
import { stockHealth } from './stock-health';

const NAMED_CHANNELS = 3;

export type BufferSummary = Readonly<{ channels: readonly ChannelStock[]; sentences: readonly string[] }>;

/** It rests on the ledger's running totals, so it needs no index. */
export async function bufferSummary(connection: Connection, settings: Settings): Promise<BufferSummary> {
  const { channels } = await stockHealth(connection);
  const hiding = channels.filter(({ hiddenSkus }) => hiddenSkus > 0).sort((a, b) => b.hiddenSkus - a.hiddenSkus);
  if (hiding.length === 0) return { channels, sentences: [] };
  const sentences = hiding.slice(0, NAMED_CHANNELS).map(describe);
  if (hiding.length > NAMED_CHANNELS) sentences.push(`It hides some on ${hiding.length} channels in all.`);
  return { channels, sentences: [...sentences, wayToSell(settings, channels)] };
}

function describe({ channel, hiddenSkus, stockedSkus, bufferedUnits }: ChannelStock): string {
  const [hidden, stocked, units] = [hiddenSkus, stockedSkus, bufferedUnits].map((each) => each.toLocaleString('en'));
  const share = (hiddenSkus / stockedSkus).toLocaleString('en', { style: 'percent', maximumSignificantDigits: 2 });
  return `On ${channel}, the buffer hides ${hidden} of ${stocked} stocked SKUs (${share}), and keeps back ${units} units in all.`;
}

function wayToSell({ buffer }: Settings, channels: readonly ChannelStock[]): string {
  if (buffer.lastUnitsChannel !== undefined)
    return `The last units are sold on ${buffer.lastUnitsChannel}, which has no buffer, if they are listed there.`;
  const setting = `buffer: { lastUnitsChannel: ${channels[0]?.channel} }`;
  return `To sell the last units, give them to one channel: put "${setting}" in the settings, and run "stockline apply".`;
}
