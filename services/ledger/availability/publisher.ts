import type { Context } from '../../../domain/service';
import type { Channel, Settings } from '../../../domain/settings';
import type { Topic } from '../../../runtime/topic';
import { channelsInbox, PUBLISHED_BURST, PUBLISHED_SAMPLE_MS } from '../../../schemas/messages/channels';
import { type Availability, availability } from '../../../schemas/topics/outbound';
import type { Offer, Sku, SkuRow } from '../stock/sku';
import { type ChannelSlot, changeOffer, openSlot, type Totals } from '../stock/totals';
import { type BufferRule, bufferRule, bufferUnits, channelLimit, channelStock, isOffered } from './availability';

/** `served` is null for a channel that has left the settings. */
type Outlet = { sampleAt: number } & Readonly<{
  index: number;
  slot: ChannelSlot;
  topic: Topic<Availability>;
  served: Readonly<{ channel: Channel; rule: BufferRule }> | null;
}>;

function offerAt(row: SkuRow, index: number): Offer {
  for (;;) {
    const offer = row.offers[index];
    if (offer) return offer;
    row.offers.push({ available: 0, version: 0, buffered: 0 });
  }
}

/** Works out each channel's figure from a SKU's row, and publishes the ones that changed. */
export class Publisher {
  private outlets: Outlet[] = [];
  private settings: Settings | null = null;

  constructor(
    private readonly context: Context,
    private readonly totals: Totals,
  ) {}

  /** With `again`, a channel for which it is true hears its figure even if that has not changed. */
  publish(sku: Sku, again?: (channel: string) => boolean): void {
    const { row } = sku;
    const { settings } = this.context;
    const { versionFloor } = this.totals;
    for (const outlet of this.currentOutlets()) {
      const { index, slot, topic, served } = outlet;
      const offered = served !== null && isOffered(row, served.channel);
      if (!offered && !row.offers[index]?.version) continue;
      let stock = 0;
      let buffered = 0;
      const limit = offered ? channelLimit(served.channel) : 0;
      if (offered && limit > 0) {
        const rule = row.listing?.buffer ? bufferRule(row, served.channel, settings) : served.rule;
        stock = Math.max(0, channelStock(row, served.channel, settings));
        buffered = Math.min(stock, bufferUnits(rule, stock, row.sales?.perHour ?? 0, slot.latencyMs));
      }
      const offer = offerAt(row, index);
      const available = Math.min(stock - buffered, limit);
      const delta = available - offer.available;
      const unheard = offer.version === 0 || offer.version === versionFloor;
      const news = delta !== 0 || unheard || (served !== null && again?.(slot.channel));
      if (!news && buffered === offer.buffered) continue;
      changeOffer(slot, offer, available, buffered);
      sku.changed = true;
      if (!news) continue;
      if (unheard) offer.version = versionFloor;
      const version = ++offer.version;
      const { name, causedAt } = sku;
      this.context.publish(topic, { sku: name, channel: slot.channel, delta, available, version, causedAt });
      if (served && this.context.now >= outlet.sampleAt) this.sample(outlet, name, version);
    }
  }

  /** Tells the channels service that acks are due. */
  private sample(outlet: Outlet, sku: string, version: number): void {
    const { channel } = outlet.slot;
    const savedSince = this.context.now - PUBLISHED_BURST * PUBLISHED_SAMPLE_MS;
    outlet.sampleAt = Math.max(outlet.sampleAt, savedSince) + PUBLISHED_SAMPLE_MS;
    this.context.send(channelsInbox, channel, { type: 'published', channel, sku, version });
  }

  private currentOutlets(): readonly Outlet[] {
    const { settings } = this.context;
    if (settings === this.settings && this.outlets.length === this.totals.slots.length) return this.outlets;
    for (const { name } of settings.channels) openSlot(this.totals, name);
    this.settings = settings;
    this.outlets = this.totals.slots.map((slot, index) => {
      const channel = settings.channels.find(({ name }) => name === slot.channel);
      const served = channel ? { channel, rule: bufferRule(null, channel, settings) } : null;
      return { sampleAt: 0, index, slot, topic: availability(slot.channel), served };
    });
    return this.outlets;
  }
}
