import { flag, type Infer, identifier, integer, optional, text, time, variants } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';

const figure = { channel: identifier, sku: identifier, version: integer };

const message = variants({
  ack: { ...figure, causedAt: time, appliedAt: time, error: optional(text), initial: optional(flag) },
  /** A sample of what the ledger publishes, which tells a channel that has stopped from a catalogue that is quiet. */
  published: figure,
});
export type ChannelsMessage = Infer<typeof message>;

/** A busy ledger partition sends one `published` for a channel in this time. */
export const PUBLISHED_SAMPLE_MS = 5000;
/** A quiet one saves up this many, because no later figure may come to show that its last one went unacked. */
export const PUBLISHED_BURST = 100;

export const channelsInbox = packedTopic('channels.inbox', message, {
  doc: 'Acks, and samples of the figures that await one, keyed by channel.',
  reader: 'channels',
});
