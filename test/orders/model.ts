/** An order's event, timed in minutes. `lines` maps a SKU to units, and is absent for the whole order. */
export type ModelEvent = {
  type: 'placed' | 'paid' | 'cancelled' | 'shipped' | 'return_announced' | 'returned';
  minute: number;
  lines?: Record<string, number>;
  reference?: string;
  restock?: boolean;
  trusted?: boolean;
  hold?: boolean;
};

type Movement = { minute: number; units: number };
type Item = {
  units: ('open' | 'gone')[];
  shipments: Movement[];
  writeOffs: number[];
  receipts: (Movement & { restock: boolean })[];
};

const total = (movements: Movement[], when = (_minute) => true) =>
  movements.reduce((sum, { minute, units }) => sum + (when(minute) ? units : 0), 0);

/**
 * What an order does to each SKU, worked out by hand, so to speak: each event once, in the order of time, on a row of
 * single units. It shares no code with the services. Movements up to `countedAt` are inside the count.
 */
export function expectedEffect(events: ModelEvent[], skus: string[], countedAt: number) {
  const items = new Map<string, Item>(
    skus.map((sku) => [sku, { units: [], shipments: [], writeOffs: [], receipts: [] }]),
  );
  const of = (type: ModelEvent['type']) => events.filter((event) => event.type === type);
  const finalQuantity = (sku) => Math.max(...of('placed').map(({ lines }) => lines[sku] ?? 0));
  const open = (item: Item) => item.units.filter((unit) => unit === 'open').length;
  const close = (item: Item, units: number) => {
    for (let n = 0; n < units && open(item) > 0; n++) item.units[item.units.indexOf('open')] = 'gone';
  };

  for (const { type, minute, lines, restock } of events) {
    const idle = [...items.values()].every((item) => open(item) === 0 && total(item.shipments) === 0);
    for (const [sku, item] of items) {
      const named = lines?.[sku] ?? 0;
      if (type === 'placed') while (item.units.length < named) item.units.push('open');
      if (type === 'cancelled') {
        const units = Math.min(open(item), lines ? named : Infinity);
        if (restock === false) item.writeOffs.push(...Array(units).fill(minute));
        close(item, units);
      }
      if (type !== 'shipped') continue;
      const later = of('shipped').filter((event) => event.minute > minute);
      const namedLater = later.reduce((sum, event) => sum + (event.lines?.[sku] ?? 0), 0);
      const found = idle ? item.units.length : open(item);
      const notYetOrdered = finalQuantity(sku) - item.units.length;
      const units = lines ? named : Math.max(0, found - Math.max(0, namedLater - notYetOrdered));
      item.shipments.push({ minute, units });
      close(item, units);
    }
  }

  const expired = events.some(({ hold }) => hold) && of('paid').length + of('shipped').length === 0;
  const effect = {};
  for (const [sku, item] of items) {
    const shipped = total(item.shipments);
    const withBuyer = (minute) =>
      total(item.shipments, (at) => at <= minute) - total(item.receipts, (at) => at <= minute);
    const unitsOf = (event: ModelEvent) =>
      event.lines ? (event.lines[sku] ?? 0) : Math.max(0, withBuyer(event.minute));
    const announcement = (reference) => of('return_announced').find((event) => event.reference === reference);
    for (const event of of('returned')) {
      const wanted = unitsOf((!event.lines && announcement(event.reference)) || event);
      item.receipts.push({
        minute: event.minute,
        units: Math.min(wanted, shipped - total(item.receipts)),
        restock: event.restock,
      });
    }
    for (const event of of('return_announced').filter(({ trusted }) => trusted)) {
      const came = of('returned').some(
        ({ reference, lines }) => reference === event.reference && (!lines || lines[sku]),
      );
      const units = Math.min(unitsOf(event), shipped - total(item.receipts));
      if (!came) item.receipts.push({ minute: event.minute, units, restock: event.restock && undefined });
    }
    const afterCount = (minute) => minute > countedAt;
    const wanted = Math.max(0, Math.min(open(item), item.units.length - shipped));
    // A unit that shipped after all was not also written off.
    while (item.writeOffs.length > Math.max(0, item.units.length - shipped - wanted)) item.writeOffs.shift();
    effect[sku] = {
      reserved: expired ? 0 : wanted,
      shelf:
        total(
          item.receipts.filter(({ restock }) => restock),
          afterCount,
        ) -
        total(item.shipments, afterCount) -
        item.writeOffs.filter(afterCount).length,
      announced: total(item.receipts.filter(({ restock }) => restock === undefined)),
    };
  }
  return effect;
}
