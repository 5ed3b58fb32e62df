import { StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatOptionalTime } from '../../runtime/wire/time';
import type { ListedStock } from '../../schemas/queries/search';
import type { StockState } from '../../schemas/queries/stock-filters';
import { listStock } from '../queries/search';
import { type Check, MAX_FINDINGS } from './finding';
import { raisedAlerts } from './raised-alerts';

/** Long enough for a count that was just booked to show, and short enough for a page that polls. */
const INDEX_WAIT_MS = 1000;

export const oversoldSkus: Check = async (connection) => {
  const [stock, { oversold }] = await Promise.all([shortestFirst(connection, 'oversold'), raisedAlerts(connection)]);
  return stock
    .toSorted((a, b) => b.short - a.short)
    .map(({ sku, short, reserved }) => ({
      key: [sku],
      episode: oversold.get(sku)?.id ?? '',
      subject: sku,
      message: `${short} short of its ${reserved} reserved`,
      remedy: 'Count it, restock it, or cancel the orders that cannot be filled.',
      since: formatOptionalTime(oversold.get(sku)?.raisedAt ?? null),
      size: short,
      about: { sku },
    }));
};

export const unmatchedCodes: Check = async (connection) =>
  (await shortestFirst(connection, 'unmatched')).map(({ sku, free }) => ({
    key: [sku],
    episode: '',
    subject: sku,
    message: `${free < 0 ? `${-free} ordered` : 'a kit or a name needs it'}, and no warehouse has reported it`,
    remedy: 'Map it to the SKU that it stands for, or count it.',
    since: null,
    size: Math.max(0, -free),
    about: { sku },
  }));

async function shortestFirst(connection: Connection, only: StockState): Promise<readonly ListedStock[]> {
  const filter = { only, sort: 'free', order: 'ascending', limit: MAX_FINDINGS + 1, waitMs: INDEX_WAIT_MS } as const;
  const { stock, behind } = await listStock(connection, filter);
  // An index that is still being built must not pass for a clean bill of health.
  if (behind && stock.length === 0) throw new StocklineError('unavailable', 'the search index is catching up');
  return stock;
}
