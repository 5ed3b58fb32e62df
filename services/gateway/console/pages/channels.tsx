import type { VNode } from 'preact';
import type { Answer } from '../parts/api';
import { NONE, time } from '../parts/format';
import { Card, Heading } from '../parts/layout';
import { type Column, Table } from '../parts/table';
import { Live, SLOW_MS, useApi } from '../parts/use-api';

const COLUMNS: readonly Column<Answer<'/v1/channels'>['channels'][number]>[] = [
  { heading: 'Channel', cell: ({ channel }) => channel },
  { heading: 'Marketplace', cell: ({ marketplace }) => marketplace ?? NONE },
  { heading: 'Mode', cell: ({ mode }) => mode ?? NONE },
  { heading: 'Last push', cell: ({ lastPushAt }) => time(lastPushAt) },
  { heading: 'Problems', cell: ({ problems }) => problems.join('; '), kind: 'prose' },
];

export function ChannelsPage(): VNode {
  const list = useApi('/v1/channels', {}, { everyMs: SLOW_MS });
  return (
    <>
      <Heading title="Channels" about="Where the stock is sold." />
      <Card>
        <Live of={list}>
          {({ channels }) => (
            <Table label="Channels" rows={channels} rowKey={({ channel }) => channel} columns={COLUMNS} />
          )}
        </Live>
      </Card>
    </>
  );
}
