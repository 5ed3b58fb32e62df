/** Loads a first count and a catalogue entry from a shop's listings, for the SKUs that have none. It overwrites nothing. */

import type { Account, Listing } from '../../connectors/marketplace/marketplace';
import type { ShopEvent } from '../../connectors/shop';
import type { Channel, Settings } from '../../domain/settings';
import { lookAlikeFault, resolveWarehouse } from '../../domain/settings/names';
import { sum } from '../../domain/sum';
import { groupBy, inChunks } from '../../runtime/collections';
import { unavailable, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { formatTime } from '../../runtime/wire/time';
import { catalogSkus, stockSnapshots } from '../../schemas/topics/inbound';
import { recordAction } from '../actions/actions';
import type { Signature } from '../admin/operator';
import { readStatus, waitUntilCaughtUp } from '../admin/status';
import { type CatalogEntry, catalogEntry } from '../queries/catalog';
import { allStock } from '../queries/stock';
import { type Event, sendEvents } from '../topics/send';

const DEFAULT_WAREHOUSE = 'main';
const CATCH_UP_MS = 600_000;
const QUERIES_AT_ONCE = 32;

export type LoadOptions = Partial<Signature> &
  Readonly<{ loadStock?: boolean; loadCatalog?: boolean; warehouse?: string }>;
export type Loaded = Readonly<{ counts: number | null; entries: number | null; warehouse: string }>;

/** Fails before the marketplace is read, which may take long. Returns the warehouse that the counts are for. */
export async function checkLoadable(
  connection: Connection,
  settings: Settings,
  channel: Channel,
  options: LoadOptions,
): Promise<string> {
  const [only, ...others] = channel.warehouses ?? settings.warehouses.keys();
  const match = resolveWarehouse(settings, options.warehouse ?? only ?? DEFAULT_WAREHOUSE);
  if (options.loadStock && !options.warehouse && others.length > 0) {
    throw wrongUsage(`say with --warehouse where the stock is: ${[only, ...others].join(', ')}`);
  }
  if (match.looksLike !== null) throw wrongUsage(lookAlikeFault(match));
  if (options.loadStock && channel.warehouses?.includes(match.name) === false) {
    throw wrongUsage(`${channel.name} does not sell from ${match.name}`);
  }
  if (!options.loadStock && !options.loadCatalog) return match.name;
  const status = await readStatus(connection);
  if (status.some(({ service, replicas }) => ['ledger', 'skus'].includes(service) && replicas === 0)) {
    throw unavailable('start "stockline run" first, so that what is already in stock can be left as it is');
  }
  return match.name;
}

/** By SKU, the units that the marketplace has taken off its listings and that are still on the shelf. */
export async function openUnits(account: Account): Promise<Map<string, number>> {
  const states = new Map<string, ShopEvent | undefined>();
  for await (const { orders } of account.orders(null)) {
    for (const order of orders)
      if ('events' in order)
        states.set(order.orderId, order.undeducted ? undefined : order.events.findLast(({ type }) => type === 'state'));
  }
  const units = new Map<string, number>();
  const add = (sku: string | null, quantity: number): unknown =>
    sku && units.set(sku, (units.get(sku) ?? 0) + quantity);
  for (const state of states.values()) {
    if (!state) continue;
    const shipped = (state.shipments ?? []).flatMap(({ lines }) => lines);
    for (const { lineId, sku, quantity } of state.lines ?? []) {
      add(sku, Math.max(0, quantity - sum(shipped, (line) => (line.lineId === lineId ? line.quantity : 0))));
    }
  }
  return units;
}

export async function load(
  connection: Connection,
  listings: readonly Listing[],
  options: LoadOptions & Readonly<{ warehouse: string; ordered: ReadonlyMap<string, number>; countedAt: number }>,
): Promise<Loaded> {
  const { loadStock, loadCatalog, warehouse, ordered, countedAt, by, reason } = options;
  if (!loadStock && !loadCatalog) return { counts: null, entries: null, warehouse };
  await waitUntilCaughtUp(connection, CATCH_UP_MS);
  const bySku = groupBy(
    listings.filter(({ sku, leaveAlone }) => sku && !leaveAlone),
    ({ sku }) => sku ?? '',
  );
  const entries = loadCatalog ? await missingEntries(connection, bySku) : null;
  const counts = loadStock
    ? (await uncounted(connection, bySku)).map(([sku, own]): Event => {
        // Listings of one SKU show the same stock, so they are not added up. Where they differ, the lowest is safest.
        const quantity = Math.max(0, Math.min(...own.map((listing) => listing.quantity)) + (ordered.get(sku) ?? 0));
        return { topic: stockSnapshots.name, value: { sku, warehouse, quantity, countedAt: formatTime(countedAt) } };
      })
    : null;
  const detail = `${counts?.length ?? 0} counts in ${warehouse}, and ${entries?.length ?? 0} names`;
  await recordAction(connection, { action: 'import', subject: "a marketplace's listings", detail, by, reason });
  await sendEvents(connection, [...(entries ?? []), ...(counts ?? [])]);
  await waitUntilCaughtUp(connection, CATCH_UP_MS);
  return { counts: counts?.length ?? null, entries: entries?.length ?? null, warehouse };
}

/** A SKU with a definition, such as a kit, has no stock of its own. */
async function uncounted(
  connection: Connection,
  bySku: ReadonlyMap<string, Listing[]>,
): Promise<[string, Listing[]][]> {
  const left = new Map(bySku);
  for await (const page of allStock(connection)) {
    for (const { sku, positions, definition } of page) {
      if (definition || positions.some(({ onHand, countedAt }) => onHand > 0 || countedAt !== null)) left.delete(sku);
    }
  }
  return [...left];
}

async function missingEntries(connection: Connection, bySku: ReadonlyMap<string, Listing[]>): Promise<Event[]> {
  const events: Event[] = [];
  for (const chunk of inChunks([...bySku], QUERIES_AT_ONCE)) {
    const known = await Promise.all(chunk.map(([sku]) => catalogEntry(connection, sku)));
    for (const [index, [sku, [listing]]] of chunk.entries()) {
      if (isBlank(known[index])) events.push({ topic: catalogSkus.name, value: { sku, name: listing?.title } });
    }
  }
  return events;
}

/** A SKU's first count gives it an entry that says nothing. */
function isBlank(entry: CatalogEntry | null | undefined): boolean {
  const { sku: _sku, tracked, ...rest } = entry ?? {};
  return tracked !== false && Object.values(rest).every((value) => value === null);
}
