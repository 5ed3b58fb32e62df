import { allStock } from '../../client/queries/stock';
import type { ShopLine, ShopOrder } from '../../sandbox/stand-in/shop';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { orderOutcomes } from '../../schemas/topics/outbound';
import { Random } from '../audit/random';
import { Market, MINUTE, SECOND } from './market';

const SHIP_AFTER_MS = 10 * MINUTE;
const KIT_SHARE = 0.05;

export type Trial = Readonly<{
  standIns: readonly StandIn[];
  skus: number;
  minutes: number;
  seed: number;
  buffer?: object;
}>;

/**
 * Buyers on every stand-in place an order a second between them, and cancel some, while the connector service is killed
 * and networks are cut. Then all comes to rest, and `faults` lists what differs from the trial's own account.
 */
export async function trade({ standIns, skus, minutes, seed, buffer = {} }: Trial) {
  const random = new Random(seed);
  const market = new Market(Object.fromEntries(standIns.map((standIn, index) => [`shop${index}`, standIn])), {
    buffer,
  });
  const remotes = Object.entries(market.remotes);
  const names = Array.from({ length: skus }, (_, index) => `SKU-${index}`);
  const isKit = (index: number) => index % (1 / KIT_SHARE) === 5;
  const parts = new Map(
    names.map(
      (sku, index) =>
        [
          sku,
          isKit(index)
            ? [
                [names[index - 1], 1],
                [names[index - 2], 2],
              ]
            : [[sku, 1]],
        ] as [string, [string, number][]],
    ),
  );
  const onHand = new Map(names.filter((_, index) => !isKit(index)).map((sku) => [sku, random.between(0, 60)]));
  const listings = remotes.map(([, { shop }]) => names.map((sku) => shop.list(sku, 0)));
  const popular = () => Math.floor(skus * random.next() ** 3);
  const tally = { lines: 0, kills: 0, cuts: 0 };

  const outcomesByLine = async () => {
    const lines = new Map<string, number>();
    for (const { channel, lineId, quantity, outcome } of await market.values(orderOutcomes)) {
      const key = `${channel}/${/\d+$/.exec(lineId)}`;
      lines.set(key, (lines.get(key) ?? 0) + (outcome === 'rejected' ? quantity : 0));
    }
    return lines;
  };
  const addUnits = (totals: Map<string, number>, { sku }: ShopLine, quantity: number) => {
    for (const [part, each] of parts.get(sku)) totals.set(part, (totals.get(part) ?? 0) + each * quantity);
  };

  async function shipWhatIsReserved() {
    const rejected = await outcomesByLine();
    for (const [channel, { shop }] of remotes) {
      for (const order of shop.orders.values()) {
        const isDue = order.status === 'paid' && order.placedAt < shop.now() - SHIP_AFTER_MS;
        if (!isDue || !order.lines.every(({ id }) => rejected.get(`${channel}/${id}`) === 0)) continue;
        shop.ship(order);
        for (const line of order.lines) addUnits(onHand, line, -line.quantity);
      }
    }
  }

  async function oneSecond() {
    const index = random.between(0, remotes.length - 1);
    const [, remote] = remotes[index];
    const { shop } = remote;
    const wanted = [...new Set([popular(), ...(random.chance(0.2) ? [popular()] : [])])];
    const order = shop.sell(
      wanted.map((sku) => [listings[index][sku], random.between(1, 2)]),
      random.chance(0.1) ? 'pending' : 'paid',
    );
    tally.lines += order?.lines.length ?? 0;
    const later = (act: (order: ShopOrder) => void, status: string) =>
      market.clock.schedule(() => order.status === status && act(order), random.between(5, 120) * SECOND, 'poll');
    if (order?.status === 'pending')
      later(random.chance(0.7) ? shop.pay.bind(shop) : shop.cancel.bind(shop), 'pending');
    else if (order && random.chance(0.03)) later(shop.cancel.bind(shop), 'paid');

    const restocked = names[popular()];
    if (onHand.has(restocked) && random.chance(0.07)) {
      onHand.set(restocked, onHand.get(restocked) + 20);
      await market.restock(restocked, 20);
    }
    if (random.chance(1 / 120)) {
      const [lost, until] = [
        random.pick(['requests', 'answers'] as const),
        market.clock.now() + random.between(10, 120) * SECOND,
      ];
      remote.loses = () => (market.clock.now() < until ? lost : null);
      tally.cuts++;
    }
    await market.clock.advance(SECOND);
  }

  async function faults() {
    const found: string[] = [];
    const [rejected, asked] = [await outcomesByLine(), await market.alerts('oversold')];
    const reserved = new Map<string, number>();
    for (const [channel, { shop }] of remotes) {
      found.push(...shop.violations);
      for (const order of shop.orders.values()) {
        for (const line of order.lines) {
          const short = rejected.get(`${channel}/${line.id}`) ?? 0;
          const refunded = shop.refunds.reduce(
            (units, { lineId, quantity }) => units + (lineId === line.id ? quantity : 0),
            0,
          );
          const asks = asked.filter(
            (text) => text.includes(`on ${channel} by hand`) && text.includes(`${line.id})`),
          ).length;
          const isOpen = order.status === 'paid' || order.status === 'pending';
          const isHandled = refunded === short ? asks === 0 : refunded === 0 && (asks === 1 || !isOpen);
          if (!isHandled)
            found.push(`${channel} line ${line.id}: ${short} rejected, ${refunded} refunded, ${asks} asked`);
          if (isOpen) addUnits(reserved, line, line.quantity - short);
        }
      }
    }
    const check = async () => {
      for await (const page of allStock(market.sandbox.connection)) {
        for (const stock of page) {
          const [booked, own] = [
            [stock.onHand, stock.reserved],
            [onHand.get(stock.sku), reserved.get(stock.sku) ?? 0],
          ];
          if (onHand.has(stock.sku) && String(booked) !== String(own))
            found.push(`${stock.sku} is booked as ${booked}, not ${own}`);
          for (const [index, [channel]] of remotes.entries()) {
            const [{ quantity }, available] = [listings[index][Number(stock.sku.slice(4))], stock.available[channel]];
            if (quantity !== available) found.push(`${channel} shows ${quantity} of ${stock.sku}, not ${available}`);
          }
        }
      }
    };
    await market.clock.run(check());
    return found;
  }

  async function comeToRest() {
    for (let rests = 0; ; rests++) {
      await market.clock.advance(3 * MINUTE);
      const found = await faults();
      if (found.length === 0 || rests === 10) return found;
    }
  }

  await market.apply();
  await market.count(Object.fromEntries(onHand));
  const kits = names.filter((sku) => !onHand.has(sku));
  await market.send(
    ...kits.map((sku) => ({
      topic: 'catalog.skus',
      value: { sku, components: parts.get(sku).map(([part, quantity]) => ({ sku: part, quantity })) },
    })),
  );
  await market.startConnectors();
  await comeToRest();
  for (let second = 1; second <= minutes * 60; second++) {
    await oneSecond();
    if (second % 120 === 0) await shipWhatIsReserved();
    if (second % 240 !== 100) continue;
    // It dies at any moment of its work, and not only between the buyers' seconds.
    await market.clock.advance(random.between(0, 999));
    await market.killConnectors();
    tally.kills++;
    for (let down = random.between(2, 30); down > 0; down--) await oneSecond();
    await market.startConnectors();
  }
  const found = await comeToRest();
  const oversold = [...(await outcomesByLine()).values()].filter((units) => units > 0).length;
  found.push(...(await market.alerts('listing_edited')));
  await market.close();
  return { ...tally, oversold, faults: found };
}
