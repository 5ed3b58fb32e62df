import { lookAlikeFault, resolveWarehouse, type WarehouseNames } from '../../domain/settings/names';
import { sum } from '../../domain/sum';
import { exactQuantity, fromUnits } from '../../runtime/codec/quantity';
import { groupBy } from '../../runtime/collections';
import { type DeliveryLine, MAX_DELIVERY_SKUS, MAX_LINE_UNITS } from '../../schemas/topics/deliveries';
import { faultOf, nameIn } from '../identifiers';
import { type DecimalMark, QuantityReader, type Reading } from '../quantity';
import { badFile, legibleText, quoted, type Row, textOf } from '../rows';
import { openSource, type SourceOptions } from '../source';
import { saysTotal } from '../totals';
import { type ColumnFlags, type Columns, chooseColumns, type FileType, headerRater } from './columns';
import { type DateOrder, DateReader, type DateReading } from './dates';

const MAX_ROWS = 500_000;
const LISTED_FAULTS = 10;

/** `id`, `to`, `from` and `due` are for the rows that have none of their own. */
export type DeliveryFileOptions = SourceOptions &
  ColumnFlags &
  Readonly<{
    type: FileType;
    id?: string;
    to?: string;
    from?: string;
    due?: number;
    decimal?: DecimalMark;
    dates?: DateOrder;
  }>;

export type FileDelivery = Readonly<{
  deliveryId: string;
  to: string;
  from: string | null;
  /** The latest of its rows' dates. */
  dueAt: number | null;
  lines: DeliveryLine[];
}>;

type FileRow = Readonly<
  Pick<FileDelivery, 'deliveryId' | 'to' | 'from'> & {
    line: number;
    sku: string;
    units: Reading;
    due: DateReading | null;
  }
>;
type FileSettings = WarehouseNames & Readonly<{ timeZone: string }>;

/** One bad row refuses the whole file, because a delivery that lacked that row would drop its SKU. */
export async function readDeliveryFile(
  path: string,
  options: DeliveryFileOptions,
  settings: FileSettings,
): Promise<FileDelivery[]> {
  const { sheet, header, close } = await openSource(path, options, headerRater(options.type, options));
  try {
    const reader = new DeliveryRows(header, chooseColumns(header, options.type, options), options, settings);
    for await (const rows of sheet.rows(() => {})) for (const row of rows) if (row.line > header.line) reader.add(row);
    return reader.deliveries();
  } finally {
    close();
  }
}

class DeliveryRows {
  private readonly rows: FileRow[] = [];
  private readonly faults: string[] = [];
  private readonly numbers: QuantityReader;
  private readonly dates: DateReader;

  constructor(
    private readonly header: Row,
    private readonly columns: Columns,
    private readonly options: DeliveryFileOptions,
    private readonly settings: FileSettings,
  ) {
    for (const name of ['id', 'to'] as const) {
      if (columns[name] !== null || options[name] !== undefined) continue;
      const what = name === 'id' ? 'the delivery' : 'the warehouse that the goods go to';
      throw badFile(`no column names ${what}; give it with --${name}, or its column with --${name}-column`);
    }
    this.numbers = new QuantityReader(options.decimal);
    this.dates = new DateReader(settings.timeZone, options.dates);
  }

  add(row: Row): void {
    if (this.isNoLine(row)) return;
    if (this.rows.length + this.faults.length >= MAX_ROWS) throw badFile(`it has over ${MAX_ROWS} rows; split it`);
    const read = this.read(row);
    if (typeof read === 'string') this.faults.push(`line ${row.line}: ${read}`);
    else this.rows.push(read);
  }

  deliveries(): FileDelivery[] {
    const [mark, order] = [this.numbers.decimalMark(), this.dates.order()];
    const groups = [...groupBy(this.rows, ({ deliveryId }) => deliveryId).values()];
    const deliveries = groups.flatMap((rows) => this.delivery(rows, mark, order));
    const { faults } = this;
    const more = faults.length > LISTED_FAULTS ? [`and ${faults.length - LISTED_FAULTS} more`] : [];
    if (faults.length > 0)
      throw badFile(['nothing was sent:', ...faults.slice(0, LISTED_FAULTS), ...more].join('\n  '));
    if (deliveries.length === 0) throw badFile('it has no rows below its header');
    return deliveries;
  }

  /** A blank row, a note, a total, or the header again. */
  private isNoLine({ cells }: Row): boolean {
    const { sku, quantity, id } = this.columns;
    const texts = Array.from(cells, textOf);
    if ([sku, quantity].every((column) => texts[column] === textOf(this.header.cells[column]))) return true;
    if (!texts[quantity])
      return !texts[sku] || (sku === 0 && /\s/.test(texts[0] ?? '') && !texts.slice(1).some(Boolean));
    return (!texts[sku] && texts.some(saysTotal)) || (saysTotal(texts[sku] ?? '') && (id === null || !texts[id]));
  }

  /** Returns the fault of a row that cannot be used. */
  private read(row: Row): FileRow | string {
    const { columns, options } = this;
    const { line, cells } = row;
    const sku = nameIn(row, columns.sku);
    const [deliveryId = '', named = '', origin = ''] = (['id', 'to', 'from'] as const).map(
      (name) => nameIn(row, columns[name]) || (options[name] ?? ''),
    );
    const fault =
      faultOf('SKU', sku, cells[columns.sku]) ??
      faultOf('delivery', deliveryId, cells[columns.id ?? -1]) ??
      faultOf('warehouse', named) ??
      (origin === '' ? null : faultOf('warehouse', origin));
    if (fault !== null) return fault;
    const [to, from] = [
      resolveWarehouse(this.settings, named),
      origin === '' ? null : resolveWarehouse(this.settings, origin),
    ];
    for (const warehouse of [to, from]) if (warehouse?.looksLike) return lookAlikeFault(warehouse);
    if (to.name === from?.name) return `the goods go from ${quoted(to.name)} to the same warehouse`;

    const cell = cells[columns.quantity];
    const units = textOf(cell) === '' ? null : this.numbers.read(typeof cell === 'number' ? cell : textOf(cell), line);
    if (units === null) return `the quantity ${quoted(textOf(cell))} is not a number`;
    const date = columns.due === null ? '' : legibleText(row, columns.due);
    const due = date === '' ? null : this.dates.read(date, line);
    if (date !== '' && due === null) return `${quoted(date)} is not a date; write it as 2026-03-01, or leave it blank`;
    return { line, deliveryId, to: to.name, from: from?.name ?? null, sku, units, due };
  }

  private delivery(rows: readonly FileRow[], mark: DecimalMark, order: DateOrder): FileDelivery[] {
    if (!rows[0]) return [];
    const { deliveryId, to, from, line } = rows[0];
    const refuse = (row: number, fault: string): number => this.faults.push(`line ${row}: ${fault}`);
    const stray = rows.find((row) => row.to !== to || row.from !== from);
    if (stray) {
      const routes = `${routeOf(stray)} here, and ${routeOf(rows[0])} on line ${line}`;
      refuse(stray.line, `${quoted(deliveryId)} goes ${routes}; a delivery has one destination and one origin`);
    }
    const lines = Array.from(
      groupBy(rows, ({ sku }) => sku),
      ([sku, own]) => {
        const quantity = sum(own, (row) => {
          const exact = row.units[mark] < 0 ? null : exactQuantity(row.units[mark]);
          if (exact === null)
            refuse(row.line, `the quantity ${row.units[mark]} is negative, or has over three decimals`);
          return exact ?? 0;
        });
        if (quantity > fromUnits(MAX_LINE_UNITS))
          refuse(own[0]?.line ?? line, `${quoted(sku)} has over ${MAX_LINE_UNITS} units`);
        return { sku, quantity };
      },
    );
    if (lines.length > MAX_DELIVERY_SKUS) refuse(line, `${quoted(deliveryId)} has over ${MAX_DELIVERY_SKUS} SKUs`);
    // A row with no date may come last of all.
    const latest = rows.reduce(
      (last, { due }) => Math.max(last, due?.[order] ?? this.options.due ?? Infinity),
      -Infinity,
    );
    return [{ deliveryId, to, from, dueAt: Number.isFinite(latest) ? latest : null, lines }];
  }
}

function routeOf({ from, to }: FileRow): string {
  return `${from === null ? '' : `from ${quoted(from)} `}to ${quoted(to)}`;
}
