import type { VNode } from 'preact';
import type { Answer } from '../parts/api';
import { Badge, type Tone } from '../parts/badge';
import { counted, NONE, number, seconds, time } from '../parts/format';
import { Card, Facts, Heading, Note } from '../parts/layout';
import { SkuLink } from '../parts/links';
import { type Column, numberColumn, Table } from '../parts/table';
import { Live, type Loaded, SLOW_MS, useApi } from '../parts/use-api';

export type Channel = Answer<'/v1/channels'>['channels'][number];

const STATES: Readonly<Record<Channel['state'], readonly [Tone, string]>> = {
  unknown: ['plain', 'not measured'],
  unheard: ['plain', 'no acks'],
  ok: ['good', 'in sync'],
  slow: ['bad', 'slow'],
  failing: ['bad', 'failing'],
  stopped: ['bad', 'stopped'],
};
const MODES = { live: 'live', watch: 'watch: it changes nothing there' };

const DIFFERENCES: readonly Column<Channel['differences'][number]>[] = [
  { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
  { heading: 'Listing', cell: ({ id }) => id, kind: 'prose' },
  numberColumn('Shows', ({ shows }) => shows),
  numberColumn('Available', ({ available }) => available),
];

export function useChannels(): Loaded<Answer<'/v1/channels'>> {
  return useApi('/v1/channels', {}, { everyMs: SLOW_MS });
}

export function ChannelBadge({ channel: { state, mode, listings } }: Readonly<{ channel: Channel }>): VNode {
  const [tone, text] = STATES[state];
  // Acks that come in time do not make a channel right, if its listings show other figures.
  if (tone !== 'bad' && mode === 'watch') return <Badge tone="info">watching</Badge>;
  if (tone !== 'bad' && listings?.different) return <Badge tone="warn">{number(listings.different)} different</Badge>;
  return <Badge tone={tone}>{text}</Badge>;
}

export function ChannelsPage(): VNode {
  return (
    <>
      <Heading title="Channels" about="Where the stock is sold, and how closely each channel follows it." />
      <Live of={useChannels()}>
        {({ channels }) => channels.map((channel) => <ChannelCard key={channel.channel} channel={channel} />)}
      </Live>
    </>
  );
}

function ChannelCard({ channel: own }: Readonly<{ channel: Channel }>): VNode {
  const { channel, marketplace, mode, paused, p99Seconds, listings, differences, problems } = own;
  return (
    <Card title={channel} aside={<ChannelBadge channel={own} />}>
      {problems.map((problem) => (
        <Note key={problem} tone="bad">
          {channel}: {problem}.
        </Note>
      ))}
      {paused && <Note tone="warn">It is paused in the settings, so it is offered nothing.</Note>}
      <Facts
        of={{
          Marketplace: marketplace,
          Mode: mode && MODES[mode],
          'Delay at P99': p99Seconds === null ? NONE : seconds(p99Seconds),
          'Last figure taken': time(own.lastAckAt),
          'Orders last read': marketplace && time(own.lastPullAt),
          'Listings last compared': marketplace && time(own.lastScanAt),
          Matched: listings && counted(listings.same + listings.different, 'listing'),
          Different: listings && number(listings.different),
          Unmatched: listings && number(listings.noSku + listings.unknownSku),
        }}
      />
      {mode === 'live' && differences.some(({ shows, available }) => (shows ?? 0) < (available ?? 0)) && (
        <Note>A listing may show less for a short while: a rise waits until the latest orders have been read.</Note>
      )}
      {differences.length > 0 && (
        <Table label={`Differences on ${channel}`} rows={differences} rowKey={({ id }) => id} columns={DIFFERENCES} />
      )}
    </Card>
  );
}
