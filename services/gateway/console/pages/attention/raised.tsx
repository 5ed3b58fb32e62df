import type { VNode } from 'preact';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { NONE, time } from '../../parts/format';
import { Card, Heading } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';

type Alert = Answer<'/v1/alerts'>['alerts'][number];

const COLUMNS: readonly Column<Alert>[] = [
  { heading: 'About', cell: (alert) => <AlertSubject alert={alert} /> },
  { heading: 'Kind', cell: ({ kind }) => <Badge tone="plain" state={kind} /> },
  { heading: 'Raised', cell: ({ raisedAt }) => time(raisedAt) },
  { heading: 'What happened', cell: ({ message }) => message, kind: 'prose' },
];

export function RaisedAlertsPage(): VNode {
  const list = useApi('/v1/alerts', { limit: 200 });
  return (
    <>
      <Heading title="Recent alerts" about="The newest 200 as they were raised, whether or not they still stand." />
      <Card>
        <Live of={list}>
          {({ alerts }) => (
            <Table label="Alerts" rows={alerts} rowKey={({ id }) => id} columns={COLUMNS} empty="No alerts." />
          )}
        </Live>
      </Card>
    </>
  );
}

function AlertSubject({ alert }: Readonly<{ alert: Alert }>): VNode {
  const { sku, channel, orderId, lotId, snapshotId, warehouse } = alert;
  if (lotId)
    return (
      <Link to="lot" query={{ lotId }}>
        {lotId}
      </Link>
    );
  if (channel && orderId) return <Link to="order" query={{ channel, orderId }}>{`${channel}/${orderId}`}</Link>;
  if (alert.kind === 'channel_stale') return <Link to="channels">{channel}</Link>;
  if (sku) return <SkuLink sku={sku} />;
  return snapshotId ? <Link to="snapshots">{snapshotId}</Link> : <span>{channel ?? warehouse ?? NONE}</span>;
}
