import type { Context } from '../../../domain/service';
import type { Channel, Settings } from '../../../domain/settings';
import { exactText, unitsRoundedDown } from '../../../runtime/codec/quantity';
import type { Topic } from '../../../runtime/topic';
import { channelsInbox, PUBLISHED_BURST, PUBLISHED_SAMPLE_MS } from '../../../schemas/messages/channels';
import { type Availability, availability } from '../../../schemas/topics/outbound';
import { allStocked, awaitsParts, kitSupply } from '../kits/kit-availability';
import { type StockedPart, stockedParts } from '../kits/parts';
import type { Published, Sku, SkuRow } from '../stock/sku';
import { type ChannelTotals, changePublished, type Totals, totalsOf } from '../stock/totals';
import { type BufferRule, bufferRule, channelLimit, isListed, isOffered, ownSupply, type Supply } from './availability';

/** `served` is null for a channel that has left the settings. */
type Destination = { sampleAt: number } & Readonly<{
  index: number;
  channelTotals: ChannelTotals;
  topic: Topic<Availability>;
  served: Readonly<{ channel: Channel; rule: BufferRule }> | null;
}>;

const NOTHING: Supply = { stock: 0, buffered: 0 };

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
    const { versionFloor } = this.totals;
    const parts = row.definition && stockedParts(this.context, row.definition);
    for (const destination of this.currentDestinations()) {
      const { index, channelTotals, topic, served } = destination;
      // The parts' answers have the SKU reviewed again. Until then, a zero would only make its listing flicker.
      if (parts && served && awaitsParts(parts, served.channel)) continue;
      const supply = this.supply(row, parts, destination);
      if (!supply && !row.published[index]?.version) continue;
      const limit = served ? channelLimit(served.channel) : 0;
      const { stock, buffered } = supply && limit > 0 ? supply : NOTHING;
      const published = publishedAt(row, index);
      const available = Math.min(stock - buffered, limit);
      const before = published.available;
      const unheard = published.version === 0 || published.version === versionFloor;
      const news = available !== before || unheard || (served !== null && again?.(channelTotals.channel));
      if (!news && buffered === published.buffered) continue;
      changePublished(channelTotals, published, available, buffered);
      sku.changed = true;
      if (!news) continue;
      if (unheard) published.version = versionFloor;
      const version = ++published.version;
      const { name, causedAt } = sku;
      const whole = unitsRoundedDown(available);
      this.context.publish(topic, {
        sku: name,
        channel: channelTotals.channel,
        delta: whole - unitsRoundedDown(before),
        available: whole,
        version,
        causedAt,
        exact: exactText(available),
      });
      if (served && this.context.now >= destination.sampleAt) this.sample(destination, name, version);
    }
  }

  /** Null where the SKU is not offered. `parts` is null for a stocked SKU. */
  private supply(
    row: SkuRow,
    parts: readonly StockedPart[] | null,
    { served, channelTotals }: Destination,
  ): Supply | null {
    if (!served) return null;
    const { settings } = this.context;
    const { channel, rule } = served;
    if (parts)
      return allStocked(parts, channel) && isListed(row, channel, settings)
        ? kitSupply(row, parts, channel, settings)
        : null;
    if (!isOffered(row, channel, settings)) return null;
    return ownSupply(row, channel, settings, channelTotals.latencyMs, row.terms?.buffer ? undefined : rule);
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
