import { iso, MINUTE_MS, type Script, type Story, WAREHOUSES } from './script';

const CHANNELS = ['web', 'amazon'];

export const ORDER_STORIES: Story[] = [
  { weight: 5, common: true, tell: order },
  { weight: 1, common: true, level: 2, tell: orderAsStates },
  { weight: 2, common: true, level: 2, tell: editedOrder },
  { weight: 2, tell: orderBehindItsStock },
  { weight: 2, tell: hold },
  { weight: 2, tell: hopelessOrder },
];

function order(script: Script): void {
  const { random } = script;
  const placed = { ...newOrder(script), lines: someLines(script) };
  script.orderEvent('placed', placed);
  if (random.chance(0.4)) return;
  const ending = random.pick(['cancelled', 'shipped']);
  script.later(() => script.orderEvent(ending, { ...placed, reference: 'first', warehouse: random.pick(WAREHOUSES) }));
}

/** The same life, as a shop's webhook reports it. */
function orderAsStates(script: Script): void {
  const { random } = script;
  const placed = { ...newOrder(script), lines: someLines(script), paid: true };
  script.orderEvent('state', placed, script.now - 1);
  if (random.chance(0.4)) return;
  script.later(() => {
    const ending = random.chance(0.5) ? { lines: [] } : { shipments: [shipment(script, placed.lines, script.now)] };
    script.orderEvent('state', { ...placed, ...ending });
  });
}

/** A person swaps its products, empties it, reopens it, and ships it and takes that back. The states come in any order. */
function editedOrder(script: Script): void {
  const { random } = script;
  // Each edit of a rejected line would depend on when it came, so the channel has promised this order.
  const names = { ...newOrder(script), accepted: true, paid: true };
  let lines = someLines(script);
  for (let secondsAgo = random.between(2, 4); secondsAgo > 0; secondsAgo--) {
    const at = script.now - secondsAgo * 1000;
    if (random.chance(0.4)) lines = random.chance(0.3) ? [] : someLines(script);
    const shipped = lines.slice(0, 1).map((line) => ({ ...line, quantity: random.between(1, line.quantity) }));
    const shipments = shipped.length > 0 && random.chance(0.4) ? [shipment(script, shipped, at)] : [];
    const state = { ...names, lines, shipments };
    if (random.chance(0.4)) script.orderEvent('state', state, at);
    else script.later(() => script.orderEvent('state', state, at));
  }
}

/** Its stock is in the log before it, so it must be reserved however far behind the increments service is. */
function orderBehindItsStock(script: Script): void {
  const sku = script.id('new');
  script.count(sku, script.random.pick(WAREHOUSES), 0, script.now - MINUTE_MS);
  script.later(() => {
    script.increment(sku, script.random.pick(WAREHOUSES), 2, script.lately());
    script.orderEvent('placed', { ...newOrder(script, 'covered'), lines: [{ sku, quantity: 2 }] });
  });
}

/** No stock covers it, and it often ends only after it has been rejected, which withdraws the rejection. */
function hopelessOrder(script: Script): void {
  const placed = { ...newOrder(script), lines: [{ sku: 'opening', quantity: 5 }] };
  script.orderEvent('placed', placed);
  script.later(() => script.later(() => script.later(() => script.orderEvent('cancelled', placed))));
}

function hold(script: Script): void {
  const names = newOrder(script, 'h');
  const paidFor = script.random.chance(0.5);
  const expiresAt = script.now + (paidFor ? 30 * MINUTE_MS : 500);
  script.orderEvent('placed', { ...names, lines: [{ sku: script.sku(), quantity: 1 }], expiresAt: iso(expiresAt) });
  if (paidFor) script.wellBefore(expiresAt, () => script.orderEvent('paid', names));
}

/** The kind `covered` tells the auditor that the goods are really there. A buyer's address names the order. */
export function newOrder(script: Script, kind = 'o') {
  const orderId = script.id(kind);
  return { channel: script.random.pick(CHANNELS), orderId, buyer: `${orderId}@example.com` };
}

function someLines(script: Script) {
  const skus = new Set([script.sku(), ...(script.random.chance(0.3) ? [script.sku()] : [])]);
  return [...skus].map((sku, index) => ({ lineId: `${index + 1}`, sku, quantity: script.random.between(1, 3) }));
}

function shipment(script: Script, lines: object[], at: number) {
  return { reference: 'first', occurredAt: iso(at), warehouse: script.random.pick(WAREHOUSES), lines };
}
