import type { VNode } from 'preact';
import { ORDER_FILTERS } from '../../../../../schemas/queries/order-states';
import { useAddress, useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { NONE, time } from '../../parts/format';
import { Card, Heading } from '../../parts/layout';
import { Link, Pager } from '../../parts/links';
import { ChoiceFilter, Total, WordsFilter } from '../../parts/list-filters';
import { type Column, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';
import { OrdersHolding } from './holding';
import { stateText, UnitStates } from './states';

const COLUMNS: readonly Column<Answer<'/v1/search/orders'>['orders'][number]>[] = [
  {
    heading: 'Order',
    cell: ({ channel, orderId, orderNumber }) => (
      <>
        <Link to="order" query={{ channel, orderId }}>
          {orderId}
        </Link>
        {orderNumber && <small class="muted under product">{orderNumber}</small>}
      </>
    ),
  },
  { heading: 'Channel', cell: ({ channel }) => channel },
  { heading: 'Status', cell: ({ status }) => <Badge state={status} /> },
  { heading: 'Units', cell: ({ states }) => <UnitStates states={states} /> },
  { heading: 'Placed', cell: ({ placedAt }) => time(placedAt) },
  { heading: 'Warehouse', cell: ({ warehouses }) => warehouses.join(', ') || NONE },
];

export function OrdersPage(): VNode {
  const sku = useParameter('sku');
  return sku ? <OrdersHolding key={sku} sku={sku} /> : <AllOrders />;
}

function AllOrders(): VNode {
  const { query } = useAddress();
  const [q, channel, after] = ['q', 'channel', 'after'].map((name) => query.get(name) || undefined);
  const state = ORDER_FILTERS.find((each) => each === query.get('state'));
  const page = useApi('/v1/search/orders', { q, state, channel, after });
  return (
    <>
      <Heading title="Orders" about="The newest first. An order is listed under the state of each of its units." />
      <div class="filters list-filters">
        <WordsFilter label="Id or number" />
        <ChoiceFilter label="State" name="state" values={ORDER_FILTERS} textOf={stateText} />
        <ChoiceFilter label="Channel" name="channel" values={page.data?.channels} />
      </div>
      <Card>
        <Live of={page}>
          {(list) => (
            <>
              <Total of={list} noun="order" />
              <Table
                label="Orders"
                rows={list.orders}
                rowKey={(order) => `${order.channel}/${order.orderId}`}
                columns={COLUMNS}
                empty="No order fits."
              />
              <Pager next={list.next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}
