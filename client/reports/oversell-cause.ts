import { movementOf } from '../../domain/movements';
import type { HistoryEntry } from '../../schemas/queries/changelog';
import { stockQuery } from '../../schemas/queries/ledger';
import type { RowOf } from '../../schemas/queries/report-views';
import { type LastFall, lastFallQuery } from '../../schemas/queries/reports';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../schemas/values';
import type { Reader } from '../queries/changelog';

export type Reason = Pick<RowOf<'oversold'>, 'cause' | 'why'>;
/** `sellable` is how many of the ordered SKU the free stock of `sku` allowed. */
export type Scarcest = LastFall & Readonly<{ sku: string; sellable: number }>;

const TIME_UNITS = [
  ['days', DAY_MS],
  ['hours', HOUR_MS],
  ['minutes', MINUTE_MS],
  ['seconds', 1000],
] as const;

/** The stocked SKU that an ordered one most lacked at some time: itself, the SKU that it names, or a part. */
export async function scarcest({ queries }: Reader, ordered: string, time: number): Promise<Scarcest> {
  const fallOf = async ({ sku, quantity }: Readonly<{ sku: string; quantity: number }>): Promise<Scarcest> => {
    const { result } = await queries.ask(lastFallQuery, sku, { sku, time });
    return { ...result, sku, sellable: result.free / quantity };
  };
  const [own, stock] = await Promise.all([
    fallOf({ sku: ordered, quantity: 1 }),
    queries.ask(stockQuery, ordered, { sku: ordered }),
  ]);
  const definition = stock?.definition;
  const wasStocked = own.entry !== null && own.entry.cause !== 'catalog';
  if (wasStocked || !definition || definition.type === 'untracked') return own;
  const parts = definition.type === 'kit' ? definition.parts : [{ sku: definition.sku, quantity: 1 }];
  return (await Promise.all(parts.map(fallOf))).sort((a, b) => a.sellable - b.sellable)[0] ?? own;
}

/** `wanted` is the units of a rejected line, and null when reservations were left short. */
export function reasonOf({ sku, free, sellable, entry }: Scarcest, wanted: number | null, time: number): Reason {
  if (wanted !== null && sellable >= wanted) {
    const why = `${sku} had ${free} free on the book, but not for this order: they were withheld or did not serve its channel, or another of its lines was short`;
    return { cause: 'other', why };
  }
  if (!entry) return { cause: 'no_stock', why: `${sku} had ${free} free, and had never had more` };
  const [cause, what] = describe(entry);
  return { cause, why: `${sku} had ${free} free after ${what}${earlierBy(time - entry.bookedAt)}` };
}

/** The shorter this is, the likelier that the channel had not yet been told. */
function earlierBy(ms: number): string {
  const [unit, each] = TIME_UNITS.find(([, length]) => ms >= 2 * length) ?? [];
  return each ? `, ${Math.round(ms / each)} ${unit} earlier` : '';
}

function describe(entry: HistoryEntry): [Reason['cause'], string] {
  const { type, reference, reason, warehouse } = entry;
  const units = Math.abs(entry.quantity);
  if (entry.cause === 'catalog') return ['catalogue', `the catalogue changed (${reason})`];
  if (type === 'NOTE') return ['count', `a ${reason}`];
  if (type === 'RESERVE') {
    if (entry.cause === 'auction') return ['lot', `the lot ${reference} took ${units}`];
    return [
      'order',
      `${entry.cause === 'order' && reference !== null ? `the order ${reference}` : 'an order'} took ${units}`,
    ];
  }
  const movement = movementOf(entry);
  if (movement === 'counted') return ['count', `a count in ${warehouse} found ${units} fewer`];
  if (movement === 'transferred') return ['transfer', `the transfer ${reference} took ${units} from ${warehouse}`];
  return ['loss', `${units} were taken off in ${warehouse} (${reason ?? 'no reason given'})`];
}
