import { newOrder } from './orders';
import { iso, type Script, type Story, WAREHOUSES } from './script';

/** Kits that never change, made of the busiest SKUs, so that they compete with each other and with plain orders. */
const SETS = {
  'kit-pair': [
    { sku: 'sku-0', quantity: 1 },
    { sku: 'sku-1', quantity: 2 },
  ],
  'kit-trio': ['sku-2', 'sku-1', 'sku-0'].map((sku) => ({ sku, quantity: 1 })),
};

export const KIT_ORDER_STORIES: Story[] = [{ weight: 3, level: 2, tell: kitOrder }];

function kitOrder(script: Script): void {
  const { random } = script;
  const sku = random.pick(Object.keys(SETS));
  script.add('catalog.skus', { sku, components: SETS[sku], updatedAt: iso(Date.UTC(2020, 0)) });
  const placed = { ...newOrder(script), lines: [{ lineId: '1', sku, quantity: random.between(1, 2) }] };
  script.orderEvent('placed', { ...placed, warehouse: random.pick([undefined, ...WAREHOUSES]) });
  if (random.chance(0.4)) return;
  const ending = random.pick(['cancelled', 'shipped']);
  script.later(() => script.orderEvent(ending, { ...placed, reference: 'first', warehouse: random.pick(WAREHOUSES) }));
}

/** The auditor takes a line of one of these kits for a line of each part, all with the kit's outcome. */
export function asParts(line) {
  return SETS[line.sku]?.map(({ sku, quantity }) => ({ sku, quantity: quantity * line.quantity })) ?? [line];
}
