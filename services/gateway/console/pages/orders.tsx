import type { VNode } from 'preact';
import { useAddress, useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Badge } from '../parts/badge';
import { time } from '../parts/format';
import { Card, Heading } from '../parts/layout';
import { Link, Pager, SkuLink, Tabs } from '../parts/links';
import { type Column, numberColumn, Table } from '../parts/table';
import { Live, useApi } from '../parts/use-api';

const ORDERS: readonly Column<Answer<'/v1/orders'>['orders'][number]>[] = [
  {
    heading: 'Order',
    cell: ({ channel, orderId }) => (
      <Link to="order" query={{ channel, orderId }}>
        {orderId}
      </Link>
    ),
  },
  { heading: 'Channel', cell: ({ channel }) => channel },
  { heading: 'Status', cell: ({ status }) => <Badge state={status} /> },
  { heading: 'Placed', cell: ({ placedAt }) => time(placedAt) },
  { heading: 'Warehouse', cell: ({ warehouses }) => warehouses.join(', ') },
  numberColumn('Reserved', ({ openUnits }) => openUnits),
];

const LINES: readonly Column<Answer<'/v1/order'>['lines'][number]>[] = [
  { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
  {
    heading: 'Outcome',
    cell: ({ outcomes }) =>
      outcomes.map(({ outcome, quantity }) => <Badge key={outcome} state={outcome}>{`${quantity} ${outcome}`}</Badge>),
  },
  {
    heading: 'Reserved in',
    cell: ({ from }) => from.map(({ warehouse, sku, quantity }) => `${warehouse}: ${quantity} ${sku}`).join('; '),
    kind: 'prose',
  },
  numberColumn('Ordered', ({ ordered }) => ordered),
  numberColumn('Shipped', ({ shipped }) => shipped),
  numberColumn('Cancelled', ({ cancelled }) => cancelled),
  numberColumn('Open', ({ open }) => open),
];

export function OrdersPage(): VNode {
  const only = useParameter('only') === 'stranded' ? 'stranded' : 'open';
  const page = useApi('/v1/orders', { only, after: useParameter('after') });
  return (
    <>
      <Heading title="Orders" about="The orders that hold stock." />
      <Tabs
        label="State"
        name="only"
        options={[
          [null, 'Open'],
          ['stranded', 'Stranded'],
        ]}
      />
      <Card>
        <Live of={page}>
          {({ orders, next }) => (
            <>
              <Table
                label="Orders"
                rows={orders}
                rowKey={({ channel, orderId }) => `${channel}/${orderId}`}
                columns={ORDERS}
                empty={`No ${only} orders.`}
              />
              <Pager next={next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}

export function OrderPage(): VNode {
  const { query } = useAddress();
  const [channel, orderId] = [query.get('channel') ?? '', query.get('orderId') ?? ''];
  const order = useApi('/v1/order', { channel, orderId });
  return (
    <>
      <Heading title={orderId} about={`An order on ${channel}.`} />
      <Live of={order}>
        {({ lines, status }) => (
          <Card title="Lines" aside={<Badge state={status} />}>
            <Table
              label="Lines"
              rows={lines}
              rowKey={({ lineId }) => lineId}
              columns={LINES}
              empty="It has not been placed."
            />
          </Card>
        )}
      </Live>
    </>
  );
}
