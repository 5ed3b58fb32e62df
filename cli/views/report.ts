import { publishedSettings } from '../../client/admin/settings';
import { withConnection } from '../../client/connect';
import { csvHeading, REPORTS } from '../../client/reports';
import { type ReportOptions, scopeOf } from '../../client/reports/scope';
import { StocklineError } from '../../runtime/errors';
import { FIELDS, type ReportName, type Reports } from '../../schemas/queries/report-views';
import { printCsv } from '../long-lists';
import { type Cell, formatTable, plural, print, printJson } from '../output';

type Flags = ReportOptions &
  Readonly<{ limit: number; csv?: boolean; totals?: boolean; table?: boolean; json?: boolean }>;
type Row = Readonly<Record<string, Cell>>;

export function showReport(name: ReportName, flags: Flags): Promise<void> {
  return withConnection(async (connection) => {
    const settings = await publishedSettings(connection);
    const scope = scopeOf(name, flags, settings, connection.clock.now());
    const fields: readonly string[] = FIELDS[name];
    if (flags.totals) {
      if (name !== 'stock' && name !== 'shrinkage')
        throw new StocklineError('usage', `${name} has no totals by warehouse`);
      const totals = totalRows(await REPORTS[name].summary(connection, scope, 1));
      return printRows(fields.slice(1), [cellsOf(totals, fields.slice(1))]);
    }
    if (flags.csv || !(flags.json || flags.table || process.stdout.isTTY))
      return printRows(fields, REPORTS[name].rows(connection, scope));
    const report = await REPORTS[name].summary(connection, scope, Math.max(flags.limit, 1));
    return flags.json ? printJson(report) : print(describe(report, fields, settings.timeZone));
  });
}

function printRows(fields: readonly string[], batches: AsyncIterable<Cell[][]> | Iterable<Cell[][]>): Promise<void> {
  return printCsv(batches, { headings: fields.map(csvHeading), rows: (row) => [row] });
}

function totalRows({ warehouses, total }: Reports['stock' | 'shrinkage']): Row[] {
  return [...warehouses, { warehouse: '(total)', ...total }];
}

function cellsOf(rows: readonly Row[], fields: readonly string[]): Cell[][] {
  return rows.map((row) => fields.map((field) => row[field]));
}

function describe(report: Reports[ReportName], fields: readonly string[], timeZone: string): string {
  const local = (time: string): string => new Date(time).toLocaleString('sv', { timeZone }).slice(0, 16);
  const final = report.finalAt === null ? '' : ` Final from ${local(report.finalAt)}.`;
  const parts = [`From ${local(report.from)} until ${local(report.to)}, ${timeZone}.${final}`];
  if (report.count === 0) return `${parts[0]}\n\nThere is nothing to report.`;
  if ('warehouses' in report) parts.push(table(totalRows(report), fields.slice(1)));
  if ('causes' in report) parts.push(table(report.causes, ['cause', 'rows', 'units']));
  parts.push(table(report.rows, fields));
  if (report.count > report.rows.length)
    parts.push(`That is ${report.rows.length} of ${plural(report.count, 'row')}; --csv lists them all.`);
  return parts.join('\n\n');
}

/** A movement that no row has is left out, so that the rest fit on a screen. */
function table(rows: readonly Row[], fields: readonly string[]): string {
  const isMovement = (field: string): boolean => FIELDS.stock.slice(3, -1).some((known) => known === field);
  const shown = fields.filter((field) => !isMovement(field) || rows.some((row) => row[field] !== 0));
  const heading = (field: string): string =>
    field === 'sku'
      ? 'SKU'
      : csvHeading(field)
          .replaceAll('_', ' ')
          .replace(/^./, (first) => first.toUpperCase());
  return formatTable(shown.map(heading), cellsOf(rows, shown));
}
