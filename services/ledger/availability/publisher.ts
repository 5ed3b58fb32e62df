import type { Context } from '../../../domain/service';
import type { Channel, Settings } from '../../../domain/settings';
import type { Topic } from '../../../runtime/topic';
import { channelsInbox, PUBLISHED_BURST, PUBLISHED_SAMPLE_MS } from '../../../schemas/messages/channels';
import { type Availability, availability } from '../../../schemas/topics/outbound';
import type { Published, Sku, SkuRow } from '../stock/sku';
import { type ChannelTotals, changePublished, type Totals, totalsOf } from '../stock/totals';
import { type BufferRule, bufferRule, bufferUnits, channelLimit, channelStock, isOffered } from './availability';

/** `served` is null for a channel that has left the settings. */
type Destination = { sampleAt: number } & Readonly<{
  index: number;
  channelTotals: ChannelTotals;
  topic: Topic<Availability>;
  served: Readonly<{ channel: Channel; rule: BufferRule }> | null;
}>;

function publishedAt(row: SkuRow, index: number): Published {
  for (;;) {
    const published = row.published[index];
    if (published) return published;
    row.published.push({ available: 0, version: 0, buffered: 0 });
  }
}

/** Works out each channel's availability from a SKU's row, and publishes the ones that changed. */
export class Publisher {
  private destinations: Destination[] = [];
  private settings: Settings | null = null;

  constructor(
    private readonly context: Context,
    private readonly totals: Totals,
  ) {}

  /** With `again`, a channel for which it is true hears its availability even if that has not changed. */
  publish(sku: Sku, again?: (channel: string) => boolean): void {
    const { row } = sku;
    const { settings } = this.context;
    const { versionFloor } = this.totals;
    for (const destination of this.currentDestinations()) {
      const { index, channelTotals, topic, served } = destination;
      const offered = served !== null && isOffered(row, served.channel, settings);
      if (!offered && !row.published[index]?.version) continue;
      let stock = 0;
      let buffered = 0;
      const limit = offered ? channelLimit(served.channel) : 0;
      if (offered && limit > 0) {
        const rule = row.terms?.buffer ? bufferRule(row, served.channel, settings) : served.rule;
        stock = Math.max(0, channelStock(row, served.channel, settings));
        buffered = Math.min(stock, bufferUnits(rule, stock, row.sales?.perHour ?? 0, channelTotals.latencyMs));
      }
      const published = publishedAt(row, index);
      const available = Math.min(stock - buffered, limit);
      const delta = available - published.available;
      const unheard = published.version === 0 || published.version === versionFloor;
      const news = delta !== 0 || unheard || (served !== null && again?.(channelTotals.channel));
      if (!news && buffered === published.buffered) continue;
      changePublished(channelTotals, published, available, buffered);
      sku.changed = true;
      if (!news) continue;
      if (unheard) published.version = versionFloor;
      const version = ++published.version;
      const { name, causedAt } = sku;
      this.context.publish(topic, { sku: name, channel: channelTotals.channel, delta, available, version, causedAt });
      if (served && this.context.now >= destination.sampleAt) this.sample(destination, name, version);
    }
  }

  /** Tells the channels service that acks are due. */
  private sample(destination: Destination, sku: string, version: number): void {
    const { channel } = destination.channelTotals;
    const savedSince = this.context.now - PUBLISHED_BURST * PUBLISHED_SAMPLE_MS;
    destination.sampleAt = Math.max(destination.sampleAt, savedSince) + PUBLISHED_SAMPLE_MS;
    this.context.send(channelsInbox, channel, { type: 'published', channel, sku, version });
  }

  private currentDestinations(): readonly Destination[] {
    const { settings } = this.context;
    if (settings === this.settings && this.destinations.length === this.totals.channels.length)
      return this.destinations;
    for (const { name } of settings.channels) totalsOf(this.totals, name);
    this.settings = settings;
    this.destinations = this.totals.channels.map((channelTotals, index) => {
      const channel = settings.channels.find(({ name }) => name === channelTotals.channel);
      const served = channel ? { channel, rule: bufferRule(null, channel, settings) } : null;
      return { sampleAt: 0, index, channelTotals, topic: availability(channelTotals.channel), served };
    });
    return this.destinations;
  }
}
