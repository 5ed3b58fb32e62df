import type { VNode } from 'preact';
import { number, signed } from '../../parts/format';
import { Card, Tile } from '../../parts/layout';
import { SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import type { Report } from './report';

type Figures = Partial<Report<'stock'>['total'] & Report<'shrinkage'>['total']>;
type ByWarehouse = Figures & Readonly<{ warehouse: string }>;
type Row = ByWarehouse & Readonly<{ sku: string }>;

const SHRINKAGE = [
  ['countedShort', 'Counted short'],
  ['countedOver', 'Counted over'],
  ['adjusted', 'Adjusted'],
  ['writtenOff', 'Written off'],
  ['lostInTransit', 'Lost in transit'],
] as const;

const MOVEMENTS = [
  ['openingCounts', 'Opening counts'],
  ['received', 'Received'],
  ['shipped', 'Shipped'],
  ['returned', 'Returned'],
  ['picked', 'Picked'],
  ['transferred', 'Transferred'],
  ['catalogue', 'Catalogue'],
  ...SHRINKAGE,
] as const;

const WAREHOUSE: Column<ByWarehouse> = {
  heading: 'Warehouse',
  cell: ({ warehouse }) => <span class="name">{warehouse}</span>,
};

/** A movement that none of the rows has is left out, so that the rest fit. */
function movementColumns(
  movements: readonly (typeof MOVEMENTS)[number][],
  rows: readonly Figures[],
): Column<Figures>[] {
  return movements
    .filter(([field]) => rows.some((row) => row[field] !== 0))
    .map(([field, heading]) => ({ heading, kind: 'numeric', cell: (row) => signed(row[field] ?? 0) }));
}

type TablesProps = Readonly<{
  report: Readonly<{ rows: readonly Row[]; warehouses: readonly ByWarehouse[]; total: Figures }>;
  title: string;
  empty: string;
  columnsOf(rows: readonly Figures[]): Column<Figures>[];
}>;

function Tables({ report: { rows, warehouses, total }, title, empty, columnsOf }: TablesProps): VNode {
  const totals = [...warehouses, { warehouse: 'Total', ...total }];
  return (
    <>
      {warehouses.length > 0 && (
        <Card title="By warehouse">
          <Table
            label="By warehouse"
            rows={totals}
            rowKey={(_, index) => index}
            columns={[WAREHOUSE, ...columnsOf(totals)]}
          />
        </Card>
      )}
      <Card title={title}>
        <Table<Row>
          label={title}
          rows={rows}
          rowKey={(_, index) => index}
          columns={[{ heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> }, WAREHOUSE, ...columnsOf(rows)]}
          empty={empty}
        />
      </Card>
    </>
  );
}

export function StockReport({ report }: Readonly<{ report: Report<'stock'> }>): VNode {
  const { opening, closing } = report.total;
  return (
    <>
      <div class="tiles">
        <Tile label="Opening stock" value={number(opening)} />
        <Tile label="Movements" value={signed(closing - opening)} />
        <Tile label="Closing stock" value={number(closing)}>
          With reserved units, and transfers on the road.
        </Tile>
      </div>
      <Tables
        report={report}
        title="By SKU"
        empty="There was no stock in this period."
        columnsOf={(rows) => [
          numberColumn('Opening', (row) => row.opening ?? 0),
          ...movementColumns(MOVEMENTS, rows),
          numberColumn('Closing', (row) => row.closing ?? 0),
        ]}
      />
    </>
  );
}

export function ShrinkageReport({ report }: Readonly<{ report: Report<'shrinkage'> }>): VNode {
  return (
    <Tables
      report={report}
      title="Greatest losses first"
      empty="Nothing was lost or found in this period. Opening counts are not shrinkage."
      columnsOf={(rows) => [
        ...movementColumns(SHRINKAGE, rows),
        { heading: 'Shrinkage', kind: 'numeric', cell: (row) => <strong>{signed(row.shrinkage ?? 0)}</strong> },
      ]}
    />
  );
}
