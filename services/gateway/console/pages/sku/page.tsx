import './sku.css';
import type { VNode } from 'preact';
import { UNASSIGNED } from '../../../../../domain/levels';
import { Action } from '../../parts/action';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { counted, NONE, number, place, roughly, time } from '../../parts/format';
import { Card, Heading, Note, Tile } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, SLOW_MS, useApi } from '../../parts/use-api';
import { AdjustDialog, CountDialog, MapCodeDialog } from './dialogs';
import { KitDialog } from './kit-dialog';
import { Movements } from './movements';
import { OverTime } from './over-time';
import { ChannelSteps } from './steps';

type Explanation = Answer<'/v1/explanation'>;
type Entry = Answer<'/v1/catalog'>['entries'][number];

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
  // A SKU sorts before every other that starts with it.
  const catalog = useApi('/v1/catalog', { prefix: sku, limit: 1 }, { everyMs: SLOW_MS }).data;
  const entry = catalog?.entries.find((each) => each.sku === sku);
  const { definition, positions = [] } = explained.data ?? {};
  const stocked = !definition || definition.type === 'name';
  const onHand = sum(positions, 'onHand');
  return (
    <>
      <Heading title={sku} about={entry?.name}>
        {stocked && (
          <Action label="Count" primary>
            <CountDialog sku={sku} />
          </Action>
        )}
        {stocked && (definition || positions.length > 0) && (
          <Action label="Adjust">
            <AdjustDialog sku={sku} />
          </Action>
        )}
        <Action label="Map to a SKU">
          <MapCodeDialog sku={sku} likeliest={entry?.sameAs} />
        </Action>
        {catalog && (
          <Action label={entry?.components?.length ? 'Edit the kit' : 'Make a kit'}>
            <KitDialog sku={sku} components={entry?.components ?? []} onHand={onHand} />
          </Action>
        )}
      </Heading>
      <Live of={explained}>
        {(explanation) => (
          <>
            {definition ? <Definition definition={definition} entry={entry} /> : <Totals explanation={explanation} />}
            <div class="channels">
              {explanation.channels.map((steps) => (
                <ChannelSteps key={steps.channel} steps={steps} />
              ))}
            </div>
            {!definition && (
              <>
                <Card title="Positions">
                  <Table
                    label="Positions"
                    rows={positions}
                    rowKey={place}
                    columns={POSITIONS}
                    empty="No warehouse has reported it."
                  />
                </Card>
                <OverTime sku={sku} />
              </>
            )}
            <Movements sku={sku} />
          </>
        )}
      </Live>
    </>
  );
}

type DefinitionProps = Readonly<{ definition: NonNullable<Explanation['definition']>; entry: Entry | undefined }>;

function Definition({ definition, entry }: DefinitionProps): VNode {
  switch (definition.type) {
    case 'untracked':
      return <Note>It is not tracked, and has no stock.</Note>;
    case 'name':
      return (
        <Note>
          It is another name for <SkuLink sku={definition.sku} />, which holds the stock.
        </Note>
      );
    case 'kit':
      return (
        <Note>
          It is a kit of{' '}
          {(entry?.components ?? definition.parts).map(({ sku, quantity }, index) => (
            <span key={sku}>
              {index > 0 && ', '}
              {number(quantity)} × <SkuLink sku={sku} />
            </span>
          ))}
          .
        </Note>
      );
  }
}

function sum(positions: Explanation['positions'], field: 'onHand' | 'reserved' | 'free'): number {
  return positions.reduce((all, position) => all + position[field], 0);
}

function Totals({
  explanation: { sku, positions, spare, salesPerHour },
}: Readonly<{ explanation: Explanation }>): VNode {
  const warehouses = new Set(positions.map(({ warehouse }) => warehouse).filter((name) => name !== UNASSIGNED)).size;
  const free = sum(positions, 'free');
  const short = warehouses > 0 ? 'oversold' : 'unmatched';
  return (
    <div class="tiles">
      <Tile label="On hand" value={number(sum(positions, 'onHand'))}>
        in {warehouses > 0 ? counted(warehouses, 'warehouse') : 'no warehouse'}
      </Tile>
      <Tile label="Reserved" value={number(sum(positions, 'reserved'))}>
        for{' '}
        <Link to="orders" query={{ sku }}>
          open orders
        </Link>{' '}
        and lots
      </Tile>
      <Tile label="Free" value={number(free)} status={spare < 0 && <Badge state={short} />}>
        before any buffer
        {number(spare) !== number(free) && `; alerts go by the ${number(spare)} sellable on the newest counts`}
      </Tile>
      <Tile label="Sales" value={roughly(salesPerHour)}>
        units an hour, lately
      </Tile>
    </div>
  );
}
