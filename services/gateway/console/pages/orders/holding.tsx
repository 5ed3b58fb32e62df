import type { VNode } from 'preact';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { counted, time } from '../../parts/format';
import { Card, Heading } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';

const SHOWN = 500;

const COLUMNS: readonly Column<Answer<'/v1/orders/holding'>['orders'][number]>[] = [
  {
    heading: 'Order',
    cell: ({ channel, orderId }) => (
      <Link to="order" query={{ channel, orderId }}>
        {orderId}
      </Link>
    ),
  },
  numberColumn('Units', ({ units }) => units),
  { heading: 'Channel', cell: ({ channel }) => channel },
  { heading: 'Status', cell: ({ status }) => <Badge state={status} /> },
  { heading: 'Placed', cell: ({ placedAt }) => time(placedAt) },
];

export function OrdersHolding({ sku }: Readonly<{ sku: string }>): VNode {
  // The answer reads every open order, so it is not polled.
  const found = useApi('/v1/orders/holding', { sku, limit: SHOWN }, { everyMs: false });
  return (
    <>
      <Heading title="Open orders" about="The newest first, as they were when this page was opened." />
      <Card>
        <Live of={found}>
          {({ orders, total }) => (
            <>
              <p class="muted">
                <SkuLink sku={sku} /> is reserved for {counted(total, 'order')}.
                {total > SHOWN && ` These are the newest ${SHOWN}.`}
              </p>
              <Table
                label="Open orders"
                rows={orders}
                rowKey={(order) => `${order.channel}/${order.orderId}`}
                columns={COLUMNS}
                empty="No open order reserves it."
              />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}
