import { sum } from '../../domain/sum';
import { toUnits } from '../../runtime/codec/quantity';
import { notFound } from '../../runtime/errors';
import type { Heading, Reports } from '../../schemas/queries/report-views';
import {
  addFigures,
  type Figures,
  IN_TRANSIT,
  SHRINKAGE,
  STOCK_COLUMNS,
  type StockLine,
  type StockLinesRequest,
  stockLinesQuery,
  type WarehouseTotal,
} from '../../schemas/queries/reports';
import type { Reader } from '../queries/changelog';
import { linesOf } from '../queries/pages';
import { byCodePoints, bySku, merged } from '../queries/stock';
import { headingOf, type Scope } from './scope';
import { firstRows, walks } from './walk';

type Only = StockLinesRequest['only'];

const FIRST_SHRINKAGE = STOCK_COLUMNS.indexOf(SHRINKAGE[0]);

export function shrinkageFigures(figures: Figures): Figures {
  const own = figures.slice(FIRST_SHRINKAGE, FIRST_SHRINKAGE + SHRINKAGE.length);
  return [...own, sum(own, (quantity) => quantity)];
}

/**
 * The lines of the stock report in the order of their SKUs. After `enough` of them, a partition sends only its totals,
 * which are added to `totals` page by page.
 */
export async function* stockLines(
  reader: Reader,
  scope: Scope,
  only: Only,
  { enough = Infinity, totals = [] as WarehouseTotal[] } = {},
): AsyncGenerator<StockLine[]> {
  const sent = new Map<number, number>();
  const everIn = new Set<string>();
  const partitions = await walks(reader, scope, async (partition, page) => {
    const before = sent.get(partition) ?? 0;
    const request = { ...page, warehouse: scope.warehouse, only, totalsOnly: before >= enough };
    const answer = await reader.queries.askPartition(stockLinesQuery, partition, request);
    sent.set(partition, before + answer.result.lines.length);
    for (const total of answer.result.totals) addTotal(totals, total);
    for (const warehouse of answer.result.everIn) everIn.add(warehouse);
    return answer;
  });
  yield* merged(partitions.map(linesOf));
  requireWarehouse(scope, everIn);
}

/** A misspelt warehouse would otherwise be reported as having no stock and no losses. */
function requireWarehouse({ warehouse, prefix }: Scope, everIn: ReadonlySet<string>): void {
  if (warehouse === null || warehouse === IN_TRANSIT || everIn.has(warehouse)) return;
  const which = prefix === '' ? '' : ` that starts with ${JSON.stringify(prefix)}`;
  const others = [...everIn].sort(byCodePoints).map((name) => JSON.stringify(name));
  const advice = others.length > 0 ? `; try ${others.join(' or ')}` : '';
  throw notFound(`no SKU${which} has ever been in the warehouse ${JSON.stringify(warehouse)}${advice}`);
}

function addTotal(totals: WarehouseTotal[], more: WarehouseTotal): void {
  const total = totals.find(({ warehouse }) => warehouse === more.warehouse);
  if (!total) totals.push(more);
  else {
    total.lines += more.lines;
    addFigures(total.figures, more.figures);
  }
}

export function stockReport(reader: Reader, scope: Scope, limit: number): Promise<Reports['stock']> {
  return byWarehouse(reader, scope, { only: 'all', limit, enough: limit, order: bySku }, (figures) =>
    named(STOCK_COLUMNS, figures),
  );
}

/** The greatest losses come first. */
export function shrinkageReport(reader: Reader, scope: Scope, limit: number): Promise<Reports['shrinkage']> {
  const shrinkage = ({ figures }: StockLine): number => shrinkageFigures(figures).at(-1) ?? 0;
  const order = (a: StockLine, b: StockLine): number => shrinkage(a) - shrinkage(b) || bySku(a, b);
  return byWarehouse(reader, scope, { only: 'shrinkage', limit, enough: Infinity, order }, (figures) =>
    named([...SHRINKAGE, 'shrinkage'], shrinkageFigures(figures)),
  );
}

type Choice = Readonly<{ only: Only; limit: number; enough: number; order(a: StockLine, b: StockLine): number }>;
type ByWarehouse<F> = Heading & {
  rows: ({ sku: string; warehouse: string } & F)[];
  warehouses: ({ warehouse: string } & F)[];
  total: F;
};

async function byWarehouse<F>(
  reader: Reader,
  scope: Scope,
  choice: Choice,
  show: (figures: Figures) => F,
): Promise<ByWarehouse<F>> {
  const totals: WarehouseTotal[] = [];
  const lines = stockLines(reader, scope, choice.only, { enough: choice.enough, totals });
  const { rows } = await firstRows(lines, choice.limit, choice.order);
  totals.sort((a, b) => byCodePoints(a.warehouse, b.warehouse));
  const total = STOCK_COLUMNS.map(() => 0);
  for (const { figures } of totals) addFigures(total, figures);
  return {
    ...headingOf(
      scope,
      sum(totals, (each) => each.lines),
    ),
    rows: rows.map(({ sku, warehouse, figures }) => ({ sku, warehouse, ...show(figures) })),
    warehouses: totals.map(({ warehouse, figures }) => ({ warehouse, ...show(figures) })),
    total: show(total),
  };
}

function named<K extends string>(names: readonly K[], figures: Figures): Record<K, number> {
  return Object.fromEntries(names.map((name, index) => [name, toUnits(figures[index] ?? 0)])) as Record<K, number>;
}
