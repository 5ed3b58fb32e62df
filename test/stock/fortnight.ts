import { crc32 } from 'node:zlib';
import { count, move, order } from '../support/scenario';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
export const START = Date.UTC(2026, 2, 2);
export const DAYS = 14;
const DELIVERY = { at: START + 7 * DAY + 11 * HOUR + 20 * MINUTE, units: 25 };
/** The hours at which files come. Three quarters of an hour later, what is on sale is compared with the truth. */
export const HOURS = Array.from(
  { length: 15 * 12 },
  (_, i) => START + Math.floor(i / 12) * DAY + (8 + (i % 12)) * HOUR,
);

export type Order = { id: string; time: number; lines: Map<string, number> };

/**
 * `shelf` sends an hourly file of what is on the shelf, and `net` one without the orders that it allocated ten minutes
 * after their sale. `picks` sends one count, and an increment an hour after each sale. `plain` sends one count.
 */
export type SetUp = { sites: string[]; kind?: 'pick'; cover?: number };

const iso = (time) => new Date(time).toISOString();
export const sumBy = (changes, until) =>
  changes.reduce((total, [time, units]) => total + (time <= until ? units : 0), 0);

/**
 * What a seller's systems send for some orders, each SKU's true free stock as dated changes, and how many lines are
 * truly short. Every name starts with `seller`, so that several sellers can share a deployment.
 */
export function trade(seller: string, orders: Order[], { sites, kind, cover = 1.2 }: SetUp) {
  const own = (name) => `${seller}/${name}`;
  const siteOf = ({ id }) => sites[crc32(id) % sites.length];
  const free = new Map(orders.flatMap(({ lines }) => [...lines.keys()]).map((code) => [own(code), []]));
  const files = new Map();
  const events = [];
  const send = (time, event) => events.push({ time, event });
  let short = 0;

  for (const code of new Set(orders.flatMap(({ lines }) => [...lines.keys()]))) {
    for (const site of new Set(sites)) {
      const [sku, warehouse] = [own(code), own(site)];
      const demand = orders.reduce(
        (units, each) => units + (siteOf(each) === site ? (each.lines.get(code) ?? 0) : 0),
        0,
      );
      const opening = Math.ceil(demand * cover) + 1;
      const sendsFiles = site === 'net' || site === 'shelf';
      send(START, count(sku, opening, iso(START), { warehouse }));
      free
        .get(sku)
        .push([START, opening], [sendsFiles ? HOURS.find((hour) => hour > DELIVERY.at) : DELIVERY.at, DELIVERY.units]);
      if (sendsFiles)
        files.set(`${sku} ${site}`, {
          sku,
          warehouse,
          changes: [
            [START, opening],
            [DELIVERY.at, DELIVERY.units],
          ],
        });
      else send(DELIVERY.at, move('delivery', sku, DELIVERY.units, iso(DELIVERY.at), { warehouse }));
    }
  }

  for (const each of orders) {
    const [id, site, { time }] = [own(each.id), siteOf(each), each];
    const warehouse = own(site);
    const lines = [...each.lines].map(([code, units]) => [own(code), units] as const);
    const filled = lines.filter(([sku, units]) => units <= sumBy(free.get(sku), time));
    const cancelledAt = crc32(`${each.id}!`) % 15 === 0 ? time + 30 * MINUTE : null;
    const shippedAt = Math.floor((time + 11 * HOUR) / DAY) * DAY + 16.5 * HOUR;
    short += lines.length - filled.length;
    send(time, order('placed', id, iso(time), lines));
    if (cancelledAt) send(cancelledAt, order('cancelled', id, iso(cancelledAt)));
    else if (filled.length > 0) send(shippedAt, order('shipped', id, iso(shippedAt), filled, { warehouse }));
    for (const [sku, units] of filled) {
      const file = files.get(`${sku} ${site}`)?.changes;
      const changes = cancelledAt
        ? [
            [time, -units],
            [cancelledAt, units],
          ]
        : [[time, -units]];
      free.get(sku).push(...changes);
      if (site === 'net') file.push(...changes.map(([when, change]) => [when + 10 * MINUTE, change]));
      if (cancelledAt) continue;
      if (site === 'shelf') file.push([shippedAt, -units]);
      if (site === 'picks') send(time + HOUR, move(id, sku, -units, iso(time + HOUR), { warehouse, kind }));
    }
  }

  for (const hour of HOURS) {
    for (const { sku, warehouse, changes } of files.values()) {
      send(hour, count(sku, sumBy(changes, hour), iso(hour), { warehouse, snapshotId: `${warehouse} ${iso(hour)}` }));
    }
  }
  return { events, free, short };
}
