import type { VNode } from 'preact';
import { useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Card, Heading } from '../parts/layout';
import { Pager, SkuLink } from '../parts/links';
import { type Column, numberColumn, Table } from '../parts/table';
import { Live, useApi } from '../parts/use-api';

type Stock = Answer<'/v1/skus'>['stock'][number];

export function StockPage(): VNode {
  const prefix = useParameter('prefix');
  const page = useApi('/v1/skus', { prefix, after: useParameter('after') });
  const none = prefix ? 'No SKU starts with that. Case and leading zeros matter.' : 'No stock has been reported.';
  return (
    <>
      <Heading
        title="Stock"
        about={prefix ? `SKUs that start with ${prefix}` : 'What is on the shelves, and what each channel may sell.'}
      />
      <Card>
        <Live of={page}>
          {({ stock, next }) => (
            <>
              <Table label="Stock" rows={stock} rowKey={({ sku }) => sku} columns={columnsOf(stock)} empty={none} />
              <Pager next={next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}

function columnsOf(stock: readonly Stock[]): Column<Stock>[] {
  const channels = Object.keys(stock[0]?.available ?? {});
  return [
    { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
    numberColumn('On hand', ({ onHand }) => onHand),
    numberColumn('Reserved', ({ reserved }) => reserved),
    numberColumn('Incoming', ({ incoming }) => incoming),
    ...channels.map((channel) => numberColumn<Stock>(channel, ({ available }) => available[channel] ?? 0)),
  ];
}
