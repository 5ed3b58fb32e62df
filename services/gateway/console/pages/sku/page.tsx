import './sku.css';
import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { counted, NONE, number, place, roughly, time } from '../../parts/format';
import { Card, Heading, Tile } from '../../parts/layout';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';
import { Movements, OverTime } from './history';
import { ChannelSteps } from './steps';

type Explanation = Answer<'/v1/explanation'>;

const POSITIONS: readonly Column<Explanation['positions'][number]>[] = [
  {
    heading: 'Warehouse',
    cell: (position) => (
      <>
        {place(position)} {!position.sellable && <Badge>not sellable</Badge>}
      </>
    ),
  },
  numberColumn('On hand', ({ onHand }) => onHand),
  numberColumn('Reserved', ({ reserved }) => reserved),
  numberColumn('Incoming', ({ incoming }) => incoming),
  numberColumn('Picked', ({ picked }) => picked),
  numberColumn('In doubt', ({ inDoubt }) => inDoubt),
  numberColumn('Withheld', ({ withheld }) => withheld),
  {
    heading: 'Newest count',
    cell: ({ newestCount: count }) =>
      count ? (
        <>
          {number(count.quantity)} at {time(count.countedAt)} {count.discarded && <Badge state="discarded" />}
        </>
      ) : (
        NONE
      ),
    kind: 'prose',
  },
];

export function SkuPage(): VNode {
  const sku = useParameter('sku') ?? '';
  const explained = useApi('/v1/explanation', { sku });
  return (
    <>
      <Heading title={sku} about="From the shelf to each channel." />
      <Live of={explained}>
        {(explanation) => (
          <>
            <Totals explanation={explanation} />
            <div class="channels">
              {explanation.channels.map((steps) => (
                <ChannelSteps key={steps.channel} steps={steps} />
              ))}
            </div>
            <Card title="Positions">
              <Table
                label="Positions"
                rows={explanation.positions}
                rowKey={place}
                columns={POSITIONS}
                empty="No warehouse has reported it."
              />
            </Card>
            <OverTime sku={sku} />
            <Movements sku={sku} />
          </>
        )}
      </Live>
    </>
  );
}

function Totals({ explanation: { positions, spare, salesPerHour } }: Readonly<{ explanation: Explanation }>): VNode {
  const sum = (field: 'onHand' | 'reserved'): string => number(positions.reduce((all, at) => all + at[field], 0));
  const warehouses = new Set(positions.map(({ warehouse }) => warehouse)).size;
  return (
    <div class="tiles">
      <Tile label="On hand" value={sum('onHand')}>
        in {counted(warehouses, 'warehouse')}
      </Tile>
      <Tile label="Reserved" value={sum('reserved')}>
        for orders and lots
      </Tile>
      <Tile label="Spare" value={number(spare)} status={spare < 0 && <Badge state="oversold" />}>
        before any buffer
      </Tile>
      <Tile label="Sales" value={roughly(salesPerHour)}>
        units an hour, lately
      </Tile>
    </div>
  );
}
