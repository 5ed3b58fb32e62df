import { newOrder } from './orders';
import { iso, MINUTE_MS, type Script, type Story } from './script';

export const DELIVERY_STORIES: Story[] = [
  { weight: 1, common: true, level: 2, tell: (script) => deliver(script, 'east') },
  { weight: 1, level: 2, tell: (script) => deliver(script, undefined) },
];

/** Two new SKUs go to `west`, and come in parts that are received, counted, or counted and then received. */
function deliver(script: Script, from: string | undefined): void {
  const { random } = script;
  const deliveryId = script.id('delivery');
  const skus = [script.id('delivered'), script.id('delivered')];
  let at = script.now - MINUTE_MS;
  const tell = (type: string, lines?: object[]) =>
    script.add('stock.deliveries', { type, deliveryId, from, to: 'west', occurredAt: iso(at), lines });

  for (const sku of from ? skus : []) script.count(sku, from, 10, at);
  at += 1000;
  tell(
    from ? 'dispatched' : 'expected',
    skus.map((sku) => ({ sku, quantity: 10 })),
  );

  const [sku] = skus;
  const order = { ...newOrder(script, 'covered'), lines: [{ sku, quantity: 2 }] };
  // Nothing is on hand yet, and the order must not be refunded for that.
  const steps = from ? [() => script.orderEvent('placed', order, at)] : [];
  let shelf = 0;
  for (let parts = random.between(1, 2); parts > 0; parts--) {
    const quantity = random.between(2, 5);
    shelf += quantity;
    const level = shelf;
    const [counted, received] = [
      () => script.count(sku, 'west', level, at),
      () => tell('received', [{ sku, quantity }]),
    ];
    steps.push(
      ...random.pick([[received], [received, counted], [counted, received], ...(parts === 1 ? [[counted]] : [])]),
    );
  }
  if (random.chance(0.5)) steps.push(() => tell('closed'));

  const goOn = () => {
    for (const step of steps.splice(0, random.between(1, 4))) {
      at += 1000;
      step();
    }
    if (steps.length > 0) script.later(goOn);
  };
  script.later(goOn);
}
