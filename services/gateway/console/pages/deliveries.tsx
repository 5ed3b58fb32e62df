import type { VNode } from 'preact';
import { useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Badge } from '../parts/badge';
import { dueTime, NONE, time } from '../parts/format';
import { Card, Facts, Heading } from '../parts/layout';
import { Link, Pager, SkuLink } from '../parts/links';
import { type Column, numberColumn, Table } from '../parts/table';
import { Live, useApi } from '../parts/use-api';
import { DeliveryActions } from './delivery-actions';

type Summary = Answer<'/v1/deliveries'>['deliveries'][number];
type Line = Answer<'/v1/delivery'>['lines'][number];

const UNITS: readonly Column<Summary | Line>[] = [
  numberColumn('Expected', ({ expected }) => expected),
  numberColumn('Dispatched', ({ dispatched }) => dispatched),
  numberColumn('Arrived', ({ arrived }) => arrived),
  numberColumn('Incoming', ({ incoming }) => incoming),
  numberColumn('Lost', ({ lost }) => lost),
];

const COLUMNS: readonly Column<Summary>[] = [
  {
    heading: 'Delivery',
    cell: ({ deliveryId }) => (
      <Link to="delivery" query={{ deliveryId }}>
        {deliveryId}
      </Link>
    ),
  },
  { heading: 'Status', cell: ({ status }) => <Badge state={status} /> },
  { heading: 'From', cell: ({ from }) => from ?? NONE },
  { heading: 'To', cell: ({ to }) => to },
  { heading: 'Due', cell: ({ dueAt }) => dueTime(dueAt) },
  ...UNITS,
];

const LINES: readonly Column<Line>[] = [
  {
    heading: 'SKU',
    cell: ({ sku, sameAs, noted }) => (
      <>
        <SkuLink sku={sku} /> {noted && <Badge>has no stock of its own</Badge>}
        {sameAs && (
          <small class="muted under">
            booked on <SkuLink sku={sameAs} />
          </small>
        )}
      </>
    ),
  },
  ...UNITS,
];

export function DeliveriesPage(): VNode {
  const page = useApi('/v1/deliveries', { after: useParameter('after') });
  return (
    <>
      <Heading title="Deliveries" about="Purchase orders and transfers." />
      <Card>
        <Live of={page}>
          {({ deliveries, next }) => (
            <>
              <Table
                label="Deliveries"
                rows={deliveries}
                rowKey={({ deliveryId }) => deliveryId}
                columns={COLUMNS}
                empty="No deliveries."
              />
              <Pager next={next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}

export function DeliveryPage(): VNode {
  const deliveryId = useParameter('deliveryId') ?? '';
  const found = useApi('/v1/delivery', { deliveryId });
  return (
    <>
      <Heading title={deliveryId} about="A delivery, and what has become of each line.">
        {found.data && !['arrived', 'closed'].includes(found.data.status) && (
          <DeliveryActions deliveryId={deliveryId} incoming={found.data.incoming} />
        )}
      </Heading>
      <Live of={found}>
        {(delivery) => (
          <>
            <Card>
              <Facts
                of={{
                  Status: <Badge state={delivery.status} />,
                  From: delivery.from,
                  To: delivery.to,
                  Due: dueTime(delivery.dueAt),
                  'Last event': time(delivery.updatedAt),
                }}
              />
            </Card>
            <Card title="Lines">
              <Table label="Lines" rows={delivery.lines} rowKey={({ sku }) => sku} columns={LINES} empty="No lines." />
            </Card>
          </>
        )}
      </Live>
    </>
  );
}
