import { sumUnits } from '../../domain/sum';
import type { Connection } from '../../runtime/service';
import { type ChannelStock, type StockHealth, stockHealthQuery } from '../../schemas/queries/ledger';

/** The ledger's running figures over all partitions. `driftRatio` is null until a position has been counted twice. */
export async function stockHealth({
  queries,
}: Connection): Promise<StockHealth & Readonly<{ driftRatio: number | null }>> {
  const parts = await queries.askAll(stockHealthQuery, null);
  const total = (field: Exclude<keyof StockHealth, 'channels'>): number => sumUnits(parts, (part) => part[field]);
  const shares = parts.flatMap((part) => part.channels);
  const channels = [...new Set(shares.map(({ channel }) => channel))].map((channel) => {
    const of = (field: Exclude<keyof ChannelStock, 'channel'>): number =>
      sumUnits(shares, (share) => (share.channel === channel ? share[field] : 0));
    const skus = { stockedSkus: of('stockedSkus'), hiddenSkus: of('hiddenSkus') };
    return { channel, ...skus, offeredUnits: of('offeredUnits'), bufferedUnits: of('bufferedUnits') };
  });
  const [bookUnits, driftUnits] = [total('bookUnits'), total('driftUnits')];
  const driftRatio = bookUnits > 0 ? driftUnits / bookUnits : null;
  return { skus: total('skus'), bookUnits, driftUnits, driftRatio, channels };
}
