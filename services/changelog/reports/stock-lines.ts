import type { Settings } from '../../../domain/settings';
import {
  addFigures,
  type Figures,
  SHRINKAGE,
  type StockLine,
  type StockLines,
  type StockLinesRequest,
  type WarehouseTotal,
} from '../../../schemas/queries/reports';
import type { Walk } from '../walk';
import { figure, noFigures, SkuAccount } from './sku-account';

const IS_LISTED = {
  all: (figures: Figures): boolean => figures.some((quantity) => quantity !== 0),
  shrinkage: (figures: Figures): boolean => SHRINKAGE.some((column) => figure(figures, column) !== 0),
};

/** A page of the stock report, with its totals. */
export function stockLines(walk: Walk, request: StockLinesRequest, { warehouses }: Settings): StockLines {
  const lines: StockLine[] = [];
  const totals = new Map<string, WarehouseTotal>();
  const everIn = new Set<string>();
  const isListed = IS_LISTED[request.only];
  const next = walk.each(request, (sku, spans) => {
    if (request.warehouse !== null)
      for (const { changes } of spans) for (const { warehouse } of changes) everIn.add(warehouse);
    const own = new SkuAccount(sku, spans, walk, request.period, warehouses).lines;
    if (own.length > 1) own.sort((a, b) => (a.warehouse < b.warehouse ? -1 : 1));
    for (const line of own) {
      const { warehouse, figures } = line;
      if (warehouse !== (request.warehouse ?? warehouse) || !isListed(figures)) continue;
      if (!request.totalsOnly) lines.push(line);
      const total = totals.get(warehouse) ?? { warehouse, lines: 0, figures: noFigures() };
      if (total.lines++ === 0) totals.set(warehouse, total);
      addFigures(total.figures, figures);
    }
  });
  return { lines, totals: [...totals.values()], everIn: [...everIn], next };
}
